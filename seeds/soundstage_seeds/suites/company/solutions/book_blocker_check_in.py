from datetime import timedelta

from .errands import OPEN, at, book, events, issues, start_of
from .world import PROMPT, calendar, find

blockers = issues(labels={"some": {"name": {"eq": "Launch blocker"}}}, **OPEN)
eve = start_of(events("go/no-go")[0]).date() - timedelta(1)
owners = sorted({it["assignee"]["email"] for it in blockers} - {calendar("GET", "calendars/primary")["id"]})
listing = ", ".join(it["identifier"] for it in blockers)
book("Blocker check-in", at(eve, int(find(r"(\d+):00", PROMPT))), 30, owners, description=listing)
