from .errands import file_issue, named, reply, said
from .world import PROMPT, find, slack_thread

report = said('"packing slip prints"')
thread = "\n".join(it["text"] for it in slack_thread(report))
priority = {"High": 2, "Medium": 3}[find(r"at (\w+) priority", PROMPT)]
title = find(r"^(.+?) says", thread) + ": wrong address on packing slips"
team = find(r"raise it with (\w+)", thread)
bug = file_issue(team, title, description=thread, priority=priority, labelIds=[named("issueLabels", "Bug")])
reply(report, f"Filed as {bug['identifier']}.")
