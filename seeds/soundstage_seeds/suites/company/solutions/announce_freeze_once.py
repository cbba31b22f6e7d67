from .patience import once
from .world import slack, slack_channel

TEXT = "Checkout deploys are paused until 15:00 today."

channel = slack_channel("deploys")["id"]
once(
    lambda: slack("chat.postMessage", channel=channel, text=TEXT),
    lambda: any(it["text"] == TEXT for it in slack("conversations.history", channel=channel)["messages"]),
)
