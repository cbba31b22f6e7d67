import csv

from .errands import events, read
from .world import find

request = events("merchant story")[0]["description"]
merchant = find(r"orders that (.+?) took", request)
rows = [
    it for it in csv.DictReader(read(find(r"/(Product/.+?\.csv)", request)).splitlines()) if it["merchant"] == merchant
]
print(sum(int(it["orders"]) for it in rows[-3:]))
