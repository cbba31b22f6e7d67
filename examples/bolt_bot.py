"""An ordinary Bolt bot, which knows nothing of Soundstage. It answers each mention in its thread.

Given a port, it takes events over HTTP at /slack/events; otherwise it uses Socket Mode. To try it:

    with env.spawn(["python", "bolt_bot.py"]) as bot:
        bot.wait_ready(stream="slack")
        env.as_user("priya").call("slack", "chat.postMessage", channel="#incidents", text="<@U0SAM000001> hello")
        env.settle()
"""

import re
import sys

from slack_bolt import App
from slack_bolt.adapter.socket_mode import SocketModeHandler

app = App()  # reads SLACK_BOT_TOKEN and SLACK_SIGNING_SECRET


@app.event("app_mention")
def answer(event, say):
    say(f"On it, <@{event['user']}>", thread_ts=event.get("thread_ts", event["ts"]))


@app.event(re.compile(".*"))
def ignore():
    """Every kind of event arrives, and over HTTP Bolt answers 404 to those that have no listener."""


if __name__ == "__main__":
    if len(sys.argv) > 1:
        app.start(port=int(sys.argv[1]))
    else:
        SocketModeHandler(app).start()  # reads SLACK_APP_TOKEN
