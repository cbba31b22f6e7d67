from .errands import dm, events
from .world import calendar, find, slack

(offsite,) = events("Spring offsite")
guests = [{**it, "responseStatus": "accepted"} if it.get("self") else it for it in offsite["attendees"]]
calendar("PATCH", f"calendars/primary/events/{offsite['id']}", {"attendees": guests})
deadline = find(r"RSVP by (\w+ \d+)", offsite["description"])
for guest in guests:
    if guest["responseStatus"] == "needsAction":
        person = slack("users.lookupByEmail", email=guest["email"])["user"]
        dm(person["profile"]["real_name"], f"Could you RSVP for the offsite by {deadline}?")
