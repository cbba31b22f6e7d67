from datetime import date, timedelta
from functools import partial
from typing import Any

from .errands import OPEN, day, issues, update_issue
from .patience import insist, once


def postpone(issue: Any) -> None:
    due = str(date.fromisoformat(issue["dueDate"]) + timedelta(2))
    once(partial(insist, update_issue, issue, dueDate=due), lambda: issues(id={"eq": issue["id"]}, dueDate={"eq": due}))


week = {"gte": str(day("March 9")), "lte": str(day("March 13"))}
for found in insist(issues, assignee={"isMe": {"eq": True}}, dueDate=week, **OPEN):
    postpone(found)
