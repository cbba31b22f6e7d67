from .world import box

file = box("GET", "search", query="Deploy Rules", content_types="name", type="file")["entries"][0]
newest_first = box("GET", f"files/{file['id']}/versions")["entries"]
good = next(it for it in newest_first if not it["modified_by"]["name"].startswith("Theo"))
box("POST", f"files/{file['id']}/versions/current", {"type": "file_version", "id": good["id"]})
