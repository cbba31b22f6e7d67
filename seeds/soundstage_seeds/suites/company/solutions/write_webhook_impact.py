from .errands import comment_on_file, comment_on_issue, said, titled
from .world import box_item, find, slack_thread

thread = "\n".join(it["text"] for it in slack_thread(said("INC-44 SEV2 in:#incidents")))
late, queued = find(r"up to (\d+ minutes)", thread), find(r"(\w+) in the queue", thread)
impact = f"Webhooks were up to {late} late, with {queued} queued. " + find(
    r"(\d+ merchants wrote in)", said('"merchants wrote in"')["text"]
)
file = box_item("Engineering/Postmortems/INC-44 Webhook Delays.md")
comment_on_file(file, impact)
comment_on_issue(titled("INC-44 postmortem"), "The impact figures are in a comment on the postmortem.")
