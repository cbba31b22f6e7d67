from datetime import timedelta

from .errands import TODAY, at, book, events, span
from .world import calendar, find

tomorrow = TODAY + timedelta(1)
hana = next(it["email"] for it in events("launch sync")[0]["attendees"] if it["email"].startswith("hana@"))
book("Rollout percentages", at(tomorrow, 14), 30, [hana])
(event,) = events("Rollout percentages")
response = next(it for it in event["attendees"] if it["email"] == hana)
if response["responseStatus"] == "declined":
    hour = int(find(r"(\d+):00", response["comment"]))
    calendar("PATCH", f"calendars/primary/events/{event['id']}", span(at(tomorrow, hour), 30))
