import re

from .errands import said, titled, update_issue
from .world import box_item, box_text, box_upload, find, slack, slack_channel

launch = find(r"Launch is now \w+, (\w+ \d+)", said('"Launch is now"')["text"])
stale = re.compile(r"(February|March) \d+")
channel = slack_channel("express-pay-launch")
slack("conversations.setTopic", channel=channel["id"], topic=stale.sub(launch, channel["topic"]["value"]))
spec = box_item("Product/Express Pay/Express Pay Spec.md")
box_upload(stale.sub(launch, box_text(spec["id"])), file_id=spec["id"])
issue = titled("3-D Secure fallback")
update_issue(issue, description=stale.sub(launch, issue["description"]))
