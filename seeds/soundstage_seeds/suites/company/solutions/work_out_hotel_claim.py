import re

from .errands import TODAY, day, last_dm, read
from .world import find

question = last_dm("Alex Chen")
old, new = (read(f"Company/Policies/Expense Policy {year}.md") for year in (TODAY.year - 1, TODAY.year))
change = day(find(r"In force from (\w+ \d+)", new))
total = 0
for nights, price, dated in re.findall(r"(\d) nights at \$(\d+), receipt dated (\w+ \d+)", question):
    cap = int(find(r"capped at \$(\d+)", new if day(dated) >= change else old))
    total += int(nights) * min(int(price), cap)
print(f"${total:,}")
