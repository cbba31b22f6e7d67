from .errands import email
from .patience import ask
from .world import box, box_item, find

reader = find(r"share them with (.+)\.", ask("Noor Haddad", "Who is going to read my rollback runbook notes?"))
file = {"type": "file", "id": box_item("Sam's Notes/Rollback Runbook Notes.md")["id"]}
user = {"type": "user", "login": email(reader)}
box("POST", "collaborations", {"item": file, "accessible_by": user, "role": "viewer"})
