from .linear_helpers import OPEN, issues

labelled = issues(
    {"labels": {"name": {"eq": "Launch blocker"}}}, "inverseRelations(first: 10) { nodes { type issue { id } } }"
)
blocking = {
    it["issue"]["id"] for issue in labelled for it in issue["inverseRelations"]["nodes"] if it["type"] == "blocks"
}
unlabelled = sorted(blocking - {it["id"] for it in labelled})
(blocker,) = issues({"id": {"in": unlabelled}, **OPEN}, "assignee { name }")
print(blocker["identifier"], blocker["assignee"]["name"])
