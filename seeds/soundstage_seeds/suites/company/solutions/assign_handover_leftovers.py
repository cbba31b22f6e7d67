import re

from .errands import issues, named, said, titled, update_issue
from .world import slack, slack_thread

start, *replies = slack_thread(said('"handover notes"'))
owners = {system: name for name, system in re.findall(r"(\w+) gets (?:the )?(\w+)", start["text"])}
for message in replies:
    if taken := re.search(r"I'll take the (.+?),", message["text"]):
        owners[taken[1]] = slack("users.info", user=message["user"])["user"]["profile"]["real_name"]
for issue in issues(parent={"id": {"eq": titled("Hand over Victor")["id"]}}, assignee={"null": True}):
    owner = next(name for system, name in owners.items() if system in issue["title"])
    update_issue(issue, assigneeId=named("users", owner))
