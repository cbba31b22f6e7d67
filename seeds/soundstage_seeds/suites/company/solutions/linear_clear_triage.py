from .linear_helpers import issues, named, state_id, update

for issue in issues({"team": {"name": {"eq": "Support"}}, "state": {"type": {"eq": "triage"}}}, "description"):
    todo = state_id(issue, "Todo")
    if "cannot sign in" in issue["title"] + issue["description"]:
        update(issue, stateId=todo, assigneeId=named("users", "Noor"), priority=1)
    else:
        update(issue, stateId=todo, assigneeId=named("users", "Ben"))
