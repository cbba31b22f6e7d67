"""A group of rollouts, as a trainer takes them: one task, the same start, and a reward for each attempt.

The policy here guesses which of two people named Alex the prompt means, so the rewards differ.
"""

from itertools import cycle
from statistics import mean

from soundstage import Soundstage

guesses = cycle(["U0ALEXCHEN1", "U0ALEXMORE1"])


def policy(env):
    message = {"channel": next(guesses), "text": "I'm at extension 4417 today."}
    env.request("POST", "https://slack.com/api/chat.postMessage", json=message)


with Soundstage() as stage:
    group = stage.rollouts("company:slack_dm_the_right_alex", policy, n=4)

scored = [rollout for rollout in group if rollout.scored]  # the others were cut short through no fault of the policy's
baseline = mean(rollout.reward for rollout in scored)
for rollout in scored:
    print(f"run {rollout.run_id[:8]}: reward {rollout.reward:g}, advantage {rollout.reward - baseline:+g}")
