import re
from datetime import date

from .errands import spelt
from .world import box_item, box_text, box_upload, linear

file = box_item("Engineering/Roadmap/Q1 2026 Roadmap.md")
text = box_text(file["id"])
for project in linear("{ projects { nodes { name targetDate } } }")["projects"]["nodes"]:
    target = spelt(date.fromisoformat(project["targetDate"]))
    text = re.sub(rf"(\| {project['name']} \| \w+ \| )[^|]+", rf"\g<1>{target} ", text)
box_upload(text, file_id=file["id"])
