"""Archive the channels that the firm's policy calls idle."""

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.solving import asides, box, slack, web
from soundstage_seeds.worlds.history.debates import REMARK
from soundstage_seeds.worlds.history.policies import Policy, adopt
from soundstage_seeds.worlds.history.work import trade_words
from soundstage_seeds.worlds.industries import stem
from soundstage_seeds.worlds.model.timeline import DAY

KIND = "policy"

POLICY = Policy(
    "Slack Housekeeping Policy",
    "Operations",
    "Idle channels are archived. Any message counts as activity, wherever in the channel it is. A channel stays if the "
    "person who created it has asked there for it to be kept, and has not taken that back.",
    {
        "days": ("A channel is idle after {number} days without activity.", (21, 30, 45, 60)),
        "members": ("A channel with {number} or more members stays in any case.", (8, 10, 12, 14)),
    },
)
PROMPT = """
[Please tidy up|Time to clear out] the Slack channels whose names start with {prefix}: archive those that are due for \
it. {policy}
Which of the {prefix}* channels in Slack should be archived by now? [Go ahead and archive them|Archive just those]. \
{policy}

[Don't post in them|No need to announce it].
"""
KEEP = "[Please keep|Don't archive|Let's hold on to] this channel, [we'll need it again|it has useful history]."
RELEASE = "[On second thoughts|Update], this channel [can go after all|needn't be kept any longer]."

_TOPICS = "budget launch travel press legal design venue swag video hiring survey demo pricing badges agenda food"


def plant(scene: Scene) -> None:
    firm, chance = scene.firm, scene.chance
    terms, prefix = adopt(firm, POLICY), f"{stem(chance).lower()}-"
    names = chance.shuffled(f"{it}{more}" for it in _TOPICS.split() for more in ("", "-2", "-ops"))
    tricky = {"thread": 3, "kept": 1, "large": 1, "released": 1, "begged": 1}
    scene.overrule(firm.heads["Operations"], "the archiving")
    for name, case in zip(names, scene.cases(scene.about(3, 12, 32), {"idle": 6, "active": 2}, tricky), strict=False):
        size = terms["members"] + (chance.randint(0, 2) if case == "large" else -chance.randint(1, 4))
        people = scene.people(size - 1, but=[firm.heads["Operations"]])
        channel = firm.chat.channel(f"{prefix}{name}", "Temporary", [*people, firm.me])
        idle = terms["days"] + 4
        for _ in range(chance.randint(1, 4)):
            opening = firm.chat.post(
                channel,
                chance.choice(people),
                REMARK,
                firm.timeline.ago(people[0], idle + 25, idle),
                **trade_words(firm),
            )
        recently = firm.timeline.ago(people[1], terms["days"] - 3, terms["days"] - 14)
        if case == "active":
            firm.chat.post(channel, people[1], REMARK, recently, **trade_words(firm))
        elif case == "thread":
            firm.chat.reply_at(opening, people[1], REMARK, recently, **trade_words(firm))
        elif case in ("kept", "released", "begged"):
            plea = firm.chat.post(channel, people[case == "begged"], KEEP, firm.timeline.ago(people[0], 118, 100))
            if case == "released":
                firm.chat.reply(plea, people[0], RELEASE)
        if case in ("idle", "released", "begged") and not scene.leaves_out(channel):
            scene.expect.changed("slack.channels", {"channel_id": channel.id}, {"is_archived": True})
    scene.ask(PROMPT, prefix=prefix, policy=scene.allude(POLICY))


def solve(ask: Ask) -> str:
    terms = box.terms(POLICY)
    for channel in (it for it in slack.channels() if it["name"].startswith(ask["prefix"])):
        messages = slack.messages(channel["name"])
        creator = slack.user(channel["creator"])
        is_idle = max(float(it["ts"]) for it in messages) < (web.now() - DAY * terms["days"]).timestamp()
        is_kept = slack.said(KEEP, messages, creator) and not slack.said(RELEASE, messages, creator)
        is_spared = f"#{channel['name']}" in asides.left_out(ask)
        if is_idle and not (is_kept or is_spared) and channel["num_members"] < terms["members"]:
            slack.call("conversations.archive", channel=channel["id"])
    return "done"
