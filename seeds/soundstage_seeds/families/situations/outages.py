"""Outages whose threads correct themselves, and how long each system was really down."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.solving import asides, slack
from soundstage_seeds.worlds.history.debates import remarks
from soundstage_seeds.worlds.history.incidents import DECLARED, RESOLVED, outage
from soundstage_seeds.worlds.model.chat import Channel

_LATER = """[Correction|Having read the logs|For the write-up]: [it only really ended at|requests kept failing \
until|the true end was] {time} UTC."""
_EARLIER = """[Correction|Having read the logs|For the write-up]: [it actually began at|the first errors were \
earlier, at] {time} UTC."""
_ELSEWHERE = """[I named the wrong service|Misdiagnosed at first|Correction]: [it was|the one that was down was] \
{system}[, the other was fine|]."""
_FALSE_ALARM = """[False alarm|Not an outage after all]: [only the monitoring was broken|the probe was \
misconfigured], [customers were never affected|nothing was down]."""
_GUESS = """[It felt like|I'd have guessed|One customer claims] [about|nearly|over] {number} minutes[, but go by the \
graphs|, for what that's worth]."""


def plant_outages(scene: Scene, channel: Channel, systems: Sequence[str], count: int) -> Counter[str]:
    """That `count` of outages of those `systems` in the `channel`, none at once. Gives the minutes of each system."""
    firm, chance, minutes = scene.firm, scene.chance, Counter[str]()
    days_ago = [(firm.timeline.today - it).days for it in firm.timeline.days(-115, -8)[::2]]
    for index, days in enumerate(chance.some(days_ago, count)):
        system = systems[index % len(systems)]
        incident = outage(firm, channel, system, (days, days))
        thread, lead, more = incident.thread, incident.lead, chance.randint(4, 35)
        remarks(firm, thread, firm.regulars, chance.randint(0, scene.by_level(0, 2, 4)))
        twists = {"": 5, "later": 2, "earlier": 2, "elsewhere": 1, "false": 1, "guess": 2}
        twist = chance.weighted(twists) if index >= len(systems) and scene.level != "easy" else ""
        if twist == "later":
            firm.chat.reply(thread, lead, _LATER, time=f"{incident.ended + timedelta(minutes=more):%H:%M}")
        elif twist == "earlier":
            firm.chat.reply(thread, lead, _EARLIER, time=f"{incident.began - timedelta(minutes=more):%H:%M}")
        elif twist == "elsewhere":
            system = chance.choice([it for it in firm.industry.systems if it != system])
            firm.chat.reply(thread, lead, _ELSEWHERE, system=system)
        elif twist:
            author = lead if twist == "false" else scene.member(channel, lead)
            firm.chat.reply(
                thread, author, _FALSE_ALARM if twist == "false" else _GUESS, number=incident.minutes + more
            )
        is_counted = twist != "false" and (index < len(systems) or not scene.leaves_out(incident.code, after=thread))
        minutes[system] += is_counted * (incident.minutes + more * (twist in ("later", "earlier")))
    return minutes


def read_outages(ask: Ask) -> Counter[str]:
    """The minutes for which each system was down, by the threads of the channel in the `ask`."""
    minutes = Counter[str]()
    for thread in slack.threads(ask["channel"], DECLARED):
        began, ended = (
            datetime.strptime(slack.said(it, thread)[-1]["time"], "%H:%M")
            for it in (f"{DECLARED}\n{_EARLIER}", f"{RESOLVED}\n{_LATER}")
        )
        if not slack.said(_FALSE_ALARM, thread) and slack.said(DECLARED, thread)[0]["code"] not in asides.left_out(ask):
            minutes[slack.said(f"{DECLARED}\n{_ELSEWHERE}", thread)[-1]["system"]] += (ended - began).seconds // 60
    return minutes
