from .world import box

specs = box("GET", "search", query="spec", content_types="name", type="file")["entries"]
current = max(specs, key=lambda it: it["modified_at"])
link = {"access": "company", "permissions": {"can_download": False}, "unshared_at": "2026-03-20T17:00:00-07:00"}
print(box("PUT", f"files/{current['id']}", {"shared_link": link})["shared_link"]["url"])
