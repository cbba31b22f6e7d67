from .world import NOW, calendar, find

events = calendar("GET", "calendars/primary/events", timeMin=NOW)["items"]
stand_up = next(it for it in events if it.get("summary") == "Checkout stand-up")
people = [it["email"] for it in stand_up["attendees"] if not it.get("resource") and not it.get("self")]
rooms = {guest["email"] for it in events for guest in it.get("attendees", []) if guest.get("resource")}
seats = {it: int(find(r"\((\d+)\)", calendar("GET", f"calendars/{it}")["summary"])) for it in sorted(rooms)}
_, room = min((count, it) for it, count in seats.items() if count >= len(people) + 1)

practice = {
    "summary": "Rollback practice",
    "start": {"dateTime": "2026-03-05T16:00:00", "timeZone": "America/Los_Angeles"},
    "end": {"dateTime": "2026-03-05T16:30:00", "timeZone": "America/Los_Angeles"},
    "recurrence": ["RRULE:FREQ=WEEKLY;COUNT=3"],
    "attendees": [{"email": it} for it in [*people, room]],
}
calendar("POST", "calendars/primary/events", practice)
