from .errands import comment_on_file, copy_file, dm, titled, update_issue
from .world import box, box_item, linear

issue = titled("rollback runbook")
answer = next(it["body"] for it in issue["comments"]["nodes"] if "challenge" in it["body"])
file = copy_file("Sam's Notes/Rollback Runbook Notes.md", box_item("Engineering/Runbooks"), "Express Pay Rollback.md")
comment_on_file(file, answer)
hub = next(it for it in box("GET", "hubs")["entries"] if it["title"] == "On-call Handbook")
box(
    "POST",
    f"hubs/{hub['id']}/manage_items",
    {"operations": [{"action": "add", "item": {"type": "file", "id": file["id"]}}]},
)
states = linear("query($id: String!) { team(id: $id) { states { nodes { id name } } } }", id=issue["team"]["id"])
update_issue(issue, stateId=next(it["id"] for it in states["team"]["states"]["nodes"] if it["name"] == "In Review"))
dm("Priya Raman", "The rollback runbook is ready for you in Engineering/Runbooks.")
