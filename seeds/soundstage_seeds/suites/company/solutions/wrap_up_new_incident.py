import re
from datetime import timedelta

from .errands import TODAY, calendar_id, comment_on_file, copy_file, file_issue, mark_day, named, read, reply, said
from .world import box_item, find, slack_thread

incident = said("INC-45 in:#incidents")
thread = "\n".join(it["text"] for it in slack_thread(incident))
label = named("issueLabels", "Incident follow-up")
filed = ", ".join(
    file_issue("Checkout", title, assigneeId=named("users", owner), labelIds=[label])["identifier"]
    for title, owner in re.findall(r"• (.+) \((.+)\)", thread)
)
impact = find(r"final count is (\d+ orders)", thread)
file = copy_file(
    "Engineering/Postmortems/Template.md", box_item("Engineering/Postmortems"), "INC-45 Gift Card Balances.md"
)
comment_on_file(file, f"{impact} were affected. Actions: {filed}.")
allowed = find(r"within (\w+) working days", read("Engineering/Runbooks/Incident Response.md"))
working_days = [it for it in (TODAY + timedelta(n) for n in range(1, 15)) if it.weekday() < 5]
due = working_days[["one", "two", "three", "four", "five", "six", "seven"].index(allowed)]
mark_day(calendar_id("Incident Follow-ups"), "INC-45 write-up due", due)
reply(incident, f"The follow-ups are {filed}.")
