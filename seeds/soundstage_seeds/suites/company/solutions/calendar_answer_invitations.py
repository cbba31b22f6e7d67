from datetime import datetime

from .world import NOW, calendar

window = {"timeMin": NOW, "timeMax": "2026-05-01T00:00:00-07:00", "singleEvents": "true"}
for event in calendar("GET", "calendars/primary/events", **window)["items"]:
    for guest in event.get("attendees", []):
        if guest.get("self") and guest["responseStatus"] == "needsAction":
            start = datetime.fromisoformat(event["start"].get("dateTime") or event["start"]["date"])
            guest["responseStatus"] = "declined" if f"{start:%A}" == "Friday" else "accepted"
            calendar("PATCH", f"calendars/primary/events/{event['id']}", {"attendees": event["attendees"]})
