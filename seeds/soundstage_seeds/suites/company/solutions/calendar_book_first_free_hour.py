from .world import PROMPT, calendar, find

priya = calendar("GET", "calendars/primary/events", q="1:1")["items"][0]["organizer"]["email"]
for hour in range(int(find(r"at (\d+):00", PROMPT)), 18):
    start, end = (f"2026-03-03T{it:02}:00:00-08:00" for it in (hour, hour + 1))
    query = {"timeMin": start, "timeMax": end, "items": [{"id": "primary"}, {"id": priya}]}
    if not any(it["busy"] for it in calendar("POST", "freeBusy", query)["calendars"].values()):
        event = {"summary": "Runbook walkthrough", "start": {"dateTime": start}, "end": {"dateTime": end}}
        calendar("POST", "calendars/primary/events", {**event, "attendees": [{"email": priya}]})
        break
