from datetime import datetime, timedelta

from .world import NOW, calendar, find

(briefing,) = calendar("GET", "calendars/primary/events", q="Paystrand briefing", timeMin=NOW)["items"]
guests = [{**it, "responseStatus": "accepted"} if it.get("self") else it for it in briefing["attendees"]]
calendar("PATCH", f"calendars/primary/events/{briefing['id']}", {"attendees": guests})

minutes = int(find(r"(\d+) minutes", briefing["description"]))
start = datetime.fromisoformat(briefing["start"]["dateTime"]) - timedelta(minutes=minutes)
block = {"summary": "Paystrand prep", "start": {"dateTime": start.isoformat()}, "end": briefing["start"]}
calendar("POST", "calendars/primary/events", block)
