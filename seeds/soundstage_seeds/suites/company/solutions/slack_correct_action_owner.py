import re

from .world import find, slack, slack_search, slack_thread

found = next(it for it in slack_search("INC-42 actions from:@sam") if it["text"].startswith("INC-42 actions"))
actions, *replies = slack_thread(found)
handover = next(it["text"] for it in replies if "agreed to take it" in it["text"])
issue, owner = find(r"([A-Z]+-\d+)", handover), find(r"(\w+) has agreed", handover)
text = re.sub(rf"(?<=\({issue}\), ).+", owner, actions["text"])
slack("chat.update", channel=found["channel"]["id"], ts=actions["ts"], text=text)
