from .world import box, box_item

pack = box("POST", "folders", {"name": "Postmortem Pack", "parent": {"id": box_item("Sam's Notes")["id"]}})["id"]
for file in box("GET", f"folders/{box_item('Engineering/Postmortems')['id']}/items")["entries"]:
    if file["name"].startswith("INC-") and "draft" not in file["name"]:
        box("POST", f"files/{file['id']}/copy", {"parent": {"id": pack}})
(theo,) = box("GET", "users", filter_term="Theo")["entries"]
share = {"item": {"type": "folder", "id": pack}, "accessible_by": {"type": "user", "id": theo["id"]}, "role": "viewer"}
box("POST", "collaborations", share)
