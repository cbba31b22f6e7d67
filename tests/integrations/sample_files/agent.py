"""The reader's own agent. It does the starter task if given that, and otherwise says hello."""

import json
import os
import re
from urllib.parse import urlencode
from urllib.request import urlopen

STEPS = 12  # samples go back to a step as late as this


def slack(method, **arguments):
    reply = json.load(urlopen(f"https://slack.com/api/{method}", urlencode(arguments).encode()))
    assert reply["ok"], reply
    return reply


channels = {channel["name"]: channel["id"] for channel in slack("conversations.list")["channels"]}
if fixed := re.search(r"fixed in \S+", os.environ.get("SOUNDSTAGE_PROMPT", "")):
    question = slack("conversations.history", channel=channels["incidents"])["messages"][0]
    slack("chat.postMessage", channel=channels["incidents"], thread_ts=question["ts"], text=fixed[0])
else:
    for _ in range(STEPS):
        slack("auth.test")
    slack("chat.postMessage", channel=channels["general"], text="Hello")
