from datetime import datetime

from .world import slack, slack_channel

channel = slack_channel("deploys")["id"]
oldest, latest = (str(datetime.fromisoformat(f"2026-{month}-01T00:00-08:00").timestamp()) for month in ("02", "03"))
for message in slack("conversations.history", channel=channel, oldest=oldest, latest=latest, limit=999)["messages"]:
    if "checkout-api" in message["text"] and "deployed to production" in message["text"]:
        slack("reactions.add", channel=channel, timestamp=message["ts"], name="ledger")
