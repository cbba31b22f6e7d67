from .world import box, box_item, box_text, find

notes = box("GET", f"folders/{box_item('Company/All-hands')['id']}/items")["entries"]
day = find(r"launches on (\w+ \d+)", box_text(max(notes, key=lambda it: it["name"])["id"]))
roadmap = box_item("Engineering/Roadmap/Q1 2026 Roadmap.md")
box("POST", "comments", {"item": {"type": "file", "id": roadmap["id"]}, "message": f"Express Pay launches on {day}."})
