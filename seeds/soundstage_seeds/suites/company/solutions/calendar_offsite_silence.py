from .world import NOW, calendar

(offsite,) = calendar("GET", "calendars/primary/events", q="Spring offsite", timeMin=NOW)["items"]
for guest in offsite["attendees"]:
    if guest["responseStatus"] == "needsAction" and not guest.get("self"):
        print(guest["email"])
