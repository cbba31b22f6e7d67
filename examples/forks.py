"""Do the first part of a task once, then try each ending in a fork of that moment."""

from soundstage import Soundstage


def slack(env, method, **arguments):
    return env.request("POST", f"https://slack.com/api/{method}", data=arguments).json()


with Soundstage() as stage, stage.environment(task="company:slack_refresh_launch_topic") as env:
    print(env.prompt)
    channel = "C0EXPRESSP1"
    slack(env, "conversations.setTopic", channel=channel, topic="Express Pay launches on March 17")
    print(f"With the new topic: reward {env.grade().reward:g}")

    for pin in slack(env, "pins.list", channel=channel)["items"]:
        with env.fork() as fork:
            slack(fork, "pins.remove", channel=channel, timestamp=pin["message"]["ts"])
            print(f"Unpinning {pin['message']['text'][:50]!r}: reward {fork.grade().reward:g}")

    print(f"The original is untouched: reward {env.grade().reward:g}")
