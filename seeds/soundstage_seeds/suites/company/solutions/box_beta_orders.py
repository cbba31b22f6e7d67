import csv

from .world import PROMPT, box, box_text, find

(sheet,) = box("GET", "search", query="beta", content_types="name", file_extensions="csv")["entries"]
merchant = find(r"orders has (.+) taken", PROMPT)
print(sum(int(it["orders"]) for it in csv.DictReader(box_text(sheet["id"]).splitlines()) if it["merchant"] == merchant))
