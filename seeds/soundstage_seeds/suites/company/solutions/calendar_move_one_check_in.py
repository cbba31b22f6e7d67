from datetime import datetime, timedelta

from .world import calendar

week = {"timeMin": "2026-03-09T00:00:00-07:00", "timeMax": "2026-03-16T00:00:00-07:00", "singleEvents": "true"}
(event,) = calendar("GET", "calendars/primary/events", q="Theo check-in", **week)["items"]
moved = {
    edge: {"dateTime": (datetime.fromisoformat(event[edge]["dateTime"]) + timedelta(days=2)).isoformat()}
    for edge in ("start", "end")
}
calendar("PATCH", f"calendars/primary/events/{event['id']}", moved)
