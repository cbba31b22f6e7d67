from .errands import OPEN, issues
from .world import box, box_item, box_text

files = box("GET", f"folders/{box_item('Engineering/Postmortems')['id']}/items")["entries"]
actions = "".join(box_text(it["id"]).partition("## Actions")[2] for it in files)
print(", ".join(it["identifier"] for it in issues(**OPEN) if f"({it['identifier']})" in actions))
