import re

from .errands import comment_on_file, day, file_issue, named
from .world import box, box_item, box_text, find

files = box("GET", f"folders/{box_item('Product/Express Pay')['id']}/items")["entries"]
notes = next(it for it in files if "Paystrand Call" in it["name"])
text = box_text(notes["id"])
present = find(r"Present: (.+?)\.", text).split(", ")
filed = []
for title, owner, due in re.findall(r"- (.+) \((\w+), (\w+ \d+)\)", text.partition("## Actions")[2]):
    assignee = named("users", next(it for it in present if it.split()[0] == owner))
    filed.append(file_issue("Checkout", title, assigneeId=assignee, dueDate=str(day(due)))["identifier"])
comment_on_file(notes, f"Filed as {', '.join(filed)}.")
