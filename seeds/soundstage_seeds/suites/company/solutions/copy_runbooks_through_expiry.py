from .patience import insist
from .world import box, box_item

notes = box_item("Sam's Notes")
folder = insist(box, "POST", "folders", {"name": "Pager Week", "parent": {"id": notes["id"]}})
for item in box("GET", f"folders/{box_item('Engineering/Runbooks')['id']}/items")["entries"]:
    if item["type"] == "file":
        insist(box, "POST", f"files/{item['id']}/copy", {"parent": {"id": folder["id"]}})
