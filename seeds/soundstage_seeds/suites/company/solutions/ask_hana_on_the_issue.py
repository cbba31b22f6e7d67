from .errands import comment_on_issue, titled, update_issue
from .world import find, linear

WORDS = "before a saved card expires"

comment_on_issue(titled(WORDS), "@hana what should the priority of this be?")
issue = titled(WORDS)
level = find(r"Make it (\w+)", " ".join(it["body"] for it in issue["comments"]["nodes"]))
levels = linear("{ issuePriorityValues { label priority } }")["issuePriorityValues"]
update_issue(issue, priority=next(it["priority"] for it in levels if it["label"] == level))
