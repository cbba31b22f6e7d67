from .errands import comment_on_issue, day, file_issue, named, said, titled
from .world import find, slack_thread

thread = "\n".join(it["text"] for it in slack_thread(said('"final offer"')))
parent = titled("Graphwell allowance")
due = day(find(r"by \w+, (\w+ \d+)", thread))
title = find(r"I'll (.+?) by", thread).capitalize()
file_issue("Checkout", title, assigneeId=named("users", "Sam"), dueDate=str(due), parentId=parent["id"])
comment_on_issue(parent, "Latest usage of the allowance: " + find(r"We're at (\d+%)", thread))
