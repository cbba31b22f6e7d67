import re

from .linear_helpers import create, issues, named

(parent,) = issues({"title": {"contains": "stale feature flags"}}, "description")
shared = {
    "teamId": parent["team"]["id"],
    "parentId": parent["id"],
    "labelIds": [named("issueLabels", "Good first issue")],
}
for flag in re.findall(r"- \[ \] `(\w+)`", parent["description"]):
    create("issue", title=f"Remove {flag}", estimate=1, **shared)
