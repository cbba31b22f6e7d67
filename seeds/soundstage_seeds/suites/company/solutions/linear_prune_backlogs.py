from .linear_helpers import issues, state_id, update

idle = {"state": {"name": {"eq": "Backlog"}}, "priority": {"eq": 4}, "assignee": {"null": True}}
for issue in issues(idle, "project { name } labels(first: 10) { nodes { name } }"):
    if issue["project"] != {"name": "Express Pay"} and {"name": "Accessibility"} not in issue["labels"]["nodes"]:
        update(issue, stateId=state_id(issue, "Canceled"))
