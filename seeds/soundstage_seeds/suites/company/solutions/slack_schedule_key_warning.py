from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from .world import PROMPT, find, slack, slack_search

(mention,) = slack_search("sandbox key expires")
day = find(r"expires on \w+, (\w+ \d+)", mention["text"])
expiry = datetime.strptime(f"{day} 2026 09", "%B %d %Y %H").replace(tzinfo=ZoneInfo("America/Los_Angeles"))
post_at = int((expiry - timedelta(days=int(find(r"(\d+) days", PROMPT)))).timestamp())
text = "The Paystrand sandbox key needs renewing."
slack("chat.scheduleMessage", channel=mention["channel"]["id"], post_at=post_at, text=text)
