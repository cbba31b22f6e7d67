from .errands import day, titled, update_issue
from .world import find, slack, slack_channel, slack_user

issue = titled("cancels the bank challenge")
channel, tomas = slack_channel("express-pay-launch")["id"], slack_user(issue["assignee"]["name"])["id"]
sent = slack("chat.postMessage", channel=channel, text=f"<@{tomas}> when will {issue['identifier']} land?")
answer = slack("conversations.replies", channel=channel, ts=sent["ts"])["messages"][-1]["text"]
update_issue(issue, dueDate=str(day(find(r"lands on (\w+ \d+)", answer))))
