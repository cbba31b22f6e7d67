from datetime import datetime
from zoneinfo import ZoneInfo

from .world import box, box_text, find

(file,) = box("GET", "search", query='"Call with Fernway"', type="file")["entries"]
action = find(r"Agreed action\n(.+?)\n", box_text(file["id"]))
(owner,) = box("GET", "users", filter_term=find(r"(.+) will", action))["entries"]
day = find(r"by \w+, (\w+ \d+)", action)
due = datetime.strptime(f"{day} 2026 12", "%B %d %Y %H").replace(tzinfo=ZoneInfo("America/Los_Angeles"))

item = {"type": "file", "id": file["id"]}
task = box("POST", "tasks", {"item": item, "action": "complete", "message": action, "due_at": due.isoformat()})
box("POST", "task_assignments", {"task": {"type": "task", "id": task["id"]}, "assign_to": {"id": owner["id"]}})
