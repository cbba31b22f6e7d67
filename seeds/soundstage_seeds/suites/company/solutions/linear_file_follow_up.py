from .linear_helpers import create, issues, named
from .world import PROMPT, find, linear

query = '{ teams(filter: {name: {eq: "Checkout"}}) { nodes { id activeCycle { id } members { nodes { id name } } } } }'
(team,) = linear(query)["teams"]["nodes"]
(fix,) = issues({"title": {"contains": "retries idempotent"}})
alert = create(
    "issue",
    teamId=team["id"],
    title="Alert on duplicate charges",
    priority=2,
    estimate=int(find(r"(\d+) points", PROMPT)),
    cycleId=team["activeCycle"]["id"],
    labelIds=[named("issueLabels", "Incident follow-up")],
    assigneeId=next(it["id"] for it in team["members"]["nodes"] if it["name"].startswith("Alex ")),
)
create("issueRelation", issueId=alert, relatedIssueId=fix["id"], type="related")
