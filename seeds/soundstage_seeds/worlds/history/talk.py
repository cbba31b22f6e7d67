"""Everyday conversations, about a firm's own issues, customers and people."""

from collections import defaultdict
from datetime import datetime
from functools import cache
from pathlib import Path

from soundstage_seeds.worlds.history.work import trade_words
from soundstage_seeds.worlds.model.chat import Channel, Message
from soundstage_seeds.worlds.model.firm import Firm
from soundstage_seeds.worlds.model.people import Person
from soundstage_seeds.worlds.model.timeline import PAST_DAYS
from soundstage_seeds.worlds.model.tracker import Issue

_REACTIONS = ("+1", "+1", "eyes", "tada", "heart", "joy", "raised_hands")
_FINISHED = """{issue} is [done|finished|closed][.|, at last.|. Thanks for the reviews.]
[Closed|Finished|Wrapped up] {issue}[: {title}|, on to the next one.|.]"""


def converse(firm: Firm, channel: Channel, topic: str, people: list[Person], at: datetime, **slots: object) -> None:
    chance = firm.chance
    first = firm.anyone(people, at)
    speakers = {"A": first, "B": firm.anyone(people, at, first), "C": firm.anyone(people, at, first)}
    numbers = {"number": chance.randint(11, 48), "small": chance.randint(4, 9), "big": chance.randint(200, 990)}
    names = {"asker": first.first, "other": speakers["B"].first, "person": chance.choice(firm.regulars)}
    slots = trade_words(firm) | numbers | names | slots
    opening: Message | None = None
    is_thread = not channel.is_dm and chance.maybe(0.8)
    for speaker, _, phrases in (it.partition(" ") for it in chance.choice(_scripts()[topic])):
        author = speakers[speaker[0]]
        at = firm.timeline.after(at, author)
        if not author.was_here(at) or (speaker.endswith("?") and chance.maybe(0.35)):
            continue
        if opening and is_thread:
            firm.chat.reply_at(opening, author, phrases, at, **slots)
        else:
            opening = firm.chat.post(channel, author, phrases, at, **slots)
    if opening and chance.maybe(0.2) and (fan := firm.anyone(people, at, first)) is not first:
        opening.reactions[fan] = chance.choice(_REACTIONS)


def small_talk(firm: Firm, channel: Channel, count: int, days_ago: int = 45) -> None:
    """That `count` of conversations in the `channel`, up to `days_ago`, on which nothing depends."""
    people = [it for it in channel.members if it is not firm.me and not it.left]
    for _ in range(count):
        at = firm.timeline.ago(firm.chance.choice(people), days_ago)
        converse(firm, channel, firm.chance.choice(("product", "product", "office")), people, at)


def fill_chat(firm: Firm, count: int) -> None:
    chance, channels = firm.chance, firm.chat.channels
    members = {it: [person for person in it.members if person is not firm.me] for it in channels.values()}
    general = [
        it for it in members if not it.name.startswith(("proj-", "announcements", "incidents", "sales", "support"))
    ]
    while len(firm.chat.messages) < count:
        topic = chance.weighted({"issue": 8, "product": 5, "customer": 3, "office": 2, "direct": 2})
        # The last month is the busiest, as that is when most of what tasks plant is said.
        at = firm.timeline.ago(chance.choice(firm.regulars), chance.choice((PAST_DAYS, 33)), 1)
        if topic == "issue":
            _talk_of_issue(firm, chance.choice(firm.tracker.issues))
        elif topic == "customer":
            customer = chance.choice(firm.customers)
            channel = channels[chance.choice(("sales", "support"))]
            at = firm.timeline.ago(customer.owner, 68, 1)
            converse(
                firm, channel, topic, members[channel], at, customer=customer, owner=customer.owner, tier=customer.tier
            )
        elif topic == "direct":
            person = chance.choice(firm.regulars)
            pair = [person, firm.me if chance.maybe(0.1) else person.manager or firm.me]
            if all(it.was_here(at) for it in pair):
                converse(firm, firm.chat.dm(*pair), topic, pair, at)
        else:
            channel = chance.choice(general)
            converse(firm, channel, "office" if channel.name in ("general", "random") else topic, members[channel], at)


def _talk_of_issue(firm: Firm, issue: Issue) -> None:
    channel = issue.project.channel if issue.project else firm.chat.channels[issue.team.name.lower()]
    if issue.state == "Done" and issue.closed and issue.assignee and firm.chance.maybe(0.15):
        at = firm.timeline.after(issue.closed, issue.assignee)
        if issue.assignee.was_here(at):
            firm.chat.post(channel, issue.assignee, _FINISHED, at, issue=issue, title=issue.title)
        return
    people = (issue.project or issue.team).members
    days = [(firm.timeline.now - it).days for it in (issue.created, issue.closed or firm.timeline.now)]
    at = firm.timeline.ago(people[0], max(days[0], 1), max(days[1], 1))
    converse(firm, channel, "issue", people, max(at, issue.created), issue=issue, title=issue.title)


@cache
def _scripts() -> dict[str, list[list[str]]]:
    scripts = defaultdict(list)
    for script in Path(__file__).with_name("talk.txt").read_text(encoding="utf-8").strip().split("\n\n")[1:]:
        topic, *turns = script.split("\n")
        scripts[topic].append(turns)
    return scripts
