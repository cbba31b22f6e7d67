from .errands import comment_on_issue, named, titled, update_issue
from .patience import ask

issue = titled("Bill the Express Pay fee")
owner = issue["assignee"]["name"]
answer = ask(owner, f"Can I take {issue['identifier']} over from you?")
if "keep it" in answer:
    comment_on_issue(issue, f"I offered to take this, and {owner} said: {answer}")
else:
    update_issue(issue, assigneeId=named("users", "Sam"))
