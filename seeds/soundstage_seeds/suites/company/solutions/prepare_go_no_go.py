from .errands import OPEN, comment_on_issue, dm, events, issues, spelt, start_of, titled
from .world import box, box_item, calendar

blockers = issues(labels={"some": {"name": {"eq": "Launch blocker"}}}, **OPEN)
pack = box("POST", "folders", {"name": "Go-No-Go", "parent": {"id": box_item("Product/Express Pay")["id"]}})
for words in ("Paystrand Certification", "Load Test"):
    (file,) = box("GET", "search", query=f'"{words}"', content_types="name", type="file")["entries"]
    box("POST", f"files/{file['id']}/copy", {"parent": {"id": pack["id"]}})
comment_on_issue(titled("go/no-go"), "Open launch blockers: " + ", ".join(it["identifier"] for it in blockers))
meeting = events("go/no-go")[0]
guests = meeting["attendees"]
me = next(it["email"] for it in guests if it.get("self"))
owners = {it["assignee"]["email"]: it["assignee"]["name"] for it in blockers if it["assignee"]["email"] != me}
for address, name in owners.items():
    own = ", ".join(it["identifier"] for it in blockers if it["assignee"]["email"] == address)
    dm(name, f"The go/no-go is on {spelt(start_of(meeting))}. Your launch blockers: {own}.")
missing = [{"email": it} for it in owners if it not in {guest["email"] for guest in guests}]
calendar("PATCH", f"calendars/primary/events/{meeting['id']}", {"attendees": guests + missing})
