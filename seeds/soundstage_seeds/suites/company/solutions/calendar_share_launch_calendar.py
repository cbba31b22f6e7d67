from .world import calendar

day = {"timeMin": "2026-03-17T00:00:00-07:00", "timeMax": "2026-03-18T00:00:00-07:00", "singleEvents": "true"}
events = calendar("GET", "calendars/primary/events", **day)["items"]
launch = next(it for it in events if it["summary"] == "Express Pay launch")

watch = calendar("POST", "calendars", {"summary": "Launch Watch", "timeZone": "America/Los_Angeles"})["id"]
for guest in launch["attendees"]:
    if not guest.get("self"):
        role = "writer" if guest["email"] == launch["organizer"]["email"] else "reader"
        calendar("POST", f"calendars/{watch}/acl", {"role": role, "scope": {"type": "user", "value": guest["email"]}})
rollout = {"summary": "Rollout", "start": {"date": "2026-03-17"}, "end": {"date": "2026-03-19"}}
calendar("POST", f"calendars/{watch}/events", rollout)
