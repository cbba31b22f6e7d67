from .world import find, slack, slack_channel, slack_search

channel = slack_channel("express-pay-launch")["id"]
news = next(it["text"] for it in slack_search("launch in:#express-pay-launch") if "Launch is now" in it["text"])
day = find(r"Launch is now (.+?)\.", news)
slack("conversations.setTopic", channel=channel, topic=f"Launch: {day}")
for pin in slack("pins.list", channel=channel)["items"]:
    message = pin["message"]
    if "launch on" in message["text"] and day not in message["text"]:
        slack("pins.remove", channel=channel, timestamp=message["ts"])
