from .errands import comment_on_file, file_issue, named, reply, said, titled
from .world import box, box_item, find, slack_thread

actions = said('"INC-43 actions"')
wish = next(find(r"Can we (alert on .+?)\?", it["text"]) for it in slack_thread(actions) if "Can we" in it["text"])
owner = titled("Reconcile charges")["assignee"]["id"]
alert = file_issue(
    "Checkout", wish.capitalize(), assigneeId=owner, labelIds=[named("issueLabels", "Incident follow-up")]
)
news = f"The alert is filed as {alert['identifier']}."
reply(actions, news)
for file in box("GET", f"folders/{box_item('Engineering/Postmortems')['id']}/items")["entries"]:
    if file["name"].startswith("INC-43") and "draft" not in file["name"]:
        comment_on_file(file, news)
