from datetime import datetime

from .errands import PACIFIC, at, book
from .world import box, box_item, calendar

(task,) = box("GET", f"files/{box_item('Engineering/Runbooks/Postgres 16 Upgrade.md')['id']}/tasks")["entries"]
assignments = box("GET", f"tasks/{task['id']}/assignments")["entries"]
guests = [task["created_by"]["login"], *(it["assigned_to"]["login"] for it in assignments)]
due = datetime.fromisoformat(task["due_at"]).astimezone(PACIFIC).date()
for hour in range(6, 9):
    window = {"timeMin": at(due, hour).isoformat(), "timeMax": at(due, hour + 1).isoformat()}
    agendas = calendar("POST", "freeBusy", {**window, "items": [{"id": it} for it in ["primary", *guests]]})[
        "calendars"
    ]
    if not any(it["busy"] for it in agendas.values()):
        book("Postgres runbook review", at(due, hour), 60, guests)
        break
