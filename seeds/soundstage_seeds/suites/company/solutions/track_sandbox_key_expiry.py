from datetime import timedelta

from .errands import calendar_id, day, file_issue, mark_day, named, reply, said
from .world import find

message = said("key expires in:#engineering")
key, expiry = find(r"^(.+?) expires", message["text"]), day(find(r"on \w+, (\w+ \d+)", message["text"]))
issue = file_issue("Checkout", f"Renew {key}", assigneeId=named("users", "Sam"), dueDate=str(expiry - timedelta(2)))
mark_day(calendar_id("Checkout Team"), f"{key} expires ({issue['identifier']})", expiry)
reply(message, f"Filed as {issue['identifier']}.")
