import re

from .errands import at, book, calendar_id, day, dm, events, said
from .world import find, slack

request = said("pager is:dm")
alex = slack("users.info", user=request["user"])["user"]["profile"]
when = day(find(r"day, (\w+ \d+)", request["text"]))
start, end = (at(when, int(hour), int(minute)) for hour, minute in re.findall(r"(\d\d):(\d\d)", request["text"]))
on_call = calendar_id("On-call")
book(events("override", on_call)[0]["summary"], start, (end - start).seconds // 60, [alex["email"]], on_call)
dm(alex["real_name"], "Happy to. The override is on the On-call calendar.")
