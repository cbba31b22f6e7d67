from .world import box, box_item

(notes,) = box("GET", "search", query="rollback", content_types="name", fields="tags")["entries"]
changes = {
    "name": "Express Pay Rollback.md",
    "parent": {"id": box_item("Engineering/Runbooks")["id"]},
    "tags": [it for it in notes["tags"] if it != "draft"],
}
box("PUT", f"files/{notes['id']}", changes)
hub = next(it for it in box("GET", "hubs")["entries"] if "pager" in it["description"])
addition = {"action": "add", "item": {"type": "file", "id": notes["id"]}}
box("POST", f"hubs/{hub['id']}/manage_items", {"operations": [addition]})
