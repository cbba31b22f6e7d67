from datetime import date

from .errands import calendar_id, events, titled
from .world import PROMPT, find

due = date.fromisoformat(titled(find(r'"(.+)"', PROMPT))["dueDate"])
print(events('"On call"', calendar_id("On-call"), due)[0]["summary"].removeprefix("On call: "))
