from .patience import ask
from .world import box, box_item, find

PATHS = {
    "the Q4 2025 roadmap": "Engineering/Roadmap/Q4 2025 Roadmap.md",
    "the INC-43 draft": "Engineering/Postmortems/INC-43 Duplicate Charges draft.md",
}

answer = ask("Daniel Reyes", f"May I delete {' and '.join(PATHS)} from Box?")
box("DELETE", f"files/{box_item(PATHS[find(r'can delete (.+?)[.]', answer)])['id']}")
