from .errands import comment_on_file, dm, read
from .world import box, box_item, find

file = box_item("Customers/Marlow Cycles/Security Questionnaire.md")
design = read("Engineering/Design Docs/Wallet Token Storage.md")
patterns = (r"(Tokens are encrypted.+?\.)", r"(Keys live.+?\.)", r"(We hold its token.+?\.)")
comment_on_file(file, " ".join(find(it, design) for it in patterns))
(task,) = box("GET", f"files/{file['id']}/tasks")["entries"]
(assignment,) = box("GET", f"tasks/{task['id']}/assignments")["entries"]
box("PUT", f"task_assignments/{assignment['id']}", {"resolution_state": "completed"})
dm(task["created_by"]["name"], "My answers are in a comment on the Marlow Cycles questionnaire.")
