from datetime import datetime

from .world import NOW, calendar

events = calendar("GET", "calendars/primary/events", q="Marlow", timeMin=NOW, timeZone="America/Los_Angeles")["items"]
(hold,) = (it for it in events if "attendees" not in it)
(call,) = (it for it in events if "attendees" in it)
calendar("DELETE", f"calendars/primary/events/{hold['id']}")
print(f"{datetime.fromisoformat(call['start']['dateTime']):%A, %B %d at %H:%M}")
