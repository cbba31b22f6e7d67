from datetime import date

from .errands import OPEN, TODAY, calendar_id, day, events, issues, mark_day
from .world import PROMPT, find

team = calendar_id("Checkout Team")
titles = " ".join(it["summary"] for it in events("", team))
window = {"gte": str(TODAY), "lte": str(day(find(r"today and (\w+ \d+)", PROMPT)))}
for issue in issues(project={"name": {"eq": "Express Pay"}}, dueDate=window, **OPEN):
    if issue["identifier"] not in titles:
        mark_day(team, f"{issue['identifier']} due: {issue['title']}", date.fromisoformat(issue["dueDate"]))
