from .errands import events
from .world import box, box_item

(training,) = events("training for Support")
item = {"type": "file", "id": box_item("Sam's Notes/Rollback Runbook Notes.md")["id"]}
for guest in training["attendees"]:
    if not guest.get("self"):
        box(
            "POST",
            "collaborations",
            {"item": item, "accessible_by": {"type": "user", "login": guest["email"]}, "role": "viewer"},
        )
