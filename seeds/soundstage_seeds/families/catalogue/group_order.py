"""Total an order that people placed, changed and cancelled in a channel."""

from collections import Counter
from typing import Any

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.solving import asides, slack
from soundstage_seeds.worlds.model.chat import Channel
from soundstage_seeds.worlds.model.people import Person
from soundstage_seeds.worlds.phrases import dollars, read_all, read_number, wordings

KIND = "totals"

PROMPT = """
People have been ordering [swag|merchandise] in {channel}. What does the whole order [come to|cost] as it stands now?
I'm about to pay for the merchandise that was ordered in {channel}. [What's the total|How much is it in all]?

[Use the current prices|Prices are as last announced there], and leave out anyone who has left the firm. [Give only \
the amount|Answer with just the total] in dollars, with no workings or other figures.
"""
PRICE = """[Price of|We pay for] [one|each] {item}: {amount}
[The supplier has changed a price|Price update]: [one|each] {item} is now {amount}."""
ORDER = """[I'll take|Put me down for|Could I have|I'd like] {number} x {item}[, please|][.|, thanks.]"""
MORE = """[Please add|And on top of that|Also, for a friend:] {number} x {item}."""
INSTEAD = """[Scrap all I've ordered so far|Forget my whole order], [I just want|make it only] {number} x {item}."""
CANCEL = """[Please cancel my whole order|I don't want anything after all][.|, sorry.]"""
SAME = """[Same as|I'll have exactly the same as|Copy the order of] {person}[ for me|], as it stands right now."""
TEMPTED = """[I'm tempted by|Was thinking about|Might want] {number} x {item}, [but not ordering that for now|but \
don't count it]."""

_ITEMS = ("hoodie", "cap", "mug", "tote bag", "notebook", "water bottle")


PAID_ELSEWHERE = """{person} is paying for their own order in {channel}, so [leave it off our total|it isn't on our \
bill]."""


def plant(scene: Scene) -> None:
    firm, chance = scene.firm, scene.chance
    people = [*scene.people(scene.about(4, 18, 42)), *chance.some(firm.leavers, scene.by_level(0, 1, 2))]
    channel, organiser = scene.channel("[swag|merch]-{word}", "Orders", people), firm.heads["People"]
    prices = {it: chance.randint(6, 48) for it in chance.some(_ITEMS, scene.by_level(2, 4, 6))}
    listed = firm.chat.post(
        channel,
        organiser,
        "Orders are open. [Reply here or in the channel|Tell me what you'd like].",
        firm.timeline.ago(organiser, 68, 62),
    )
    listed.text += "".join(
        f"\n{chance.say(wordings(PRICE)[0], item=it, amount=dollars(price))}" for it, price in prices.items()
    )
    orders: dict[Person, Counter[str]] = {}
    turns = [*people, *chance.choices(people, k=scene.about(1, 12, 60))]
    for at, person in sorted(
        ((firm.timeline.ago(it, 58, 43 if it.left else 3), it) for it in turns), key=lambda it: it[0]
    ):
        later = (
            {MORE: 3, INSTEAD: 2, CANCEL: 1, TEMPTED: 1}
            if orders.get(person)
            else {ORDER: 6, SAME: bool(orders), TEMPTED: 1}
        )
        phrases = chance.weighted(later) if orders and not person.left else ORDER if person not in orders else MORE
        item, number, other = (
            chance.choice(list(prices)),
            chance.randint(1, 4),
            chance.choice([*orders, person][: len(orders) or 1]),
        )
        phrases = ORDER if phrases == SAME and not orders[other] else phrases
        message = firm.chat.post(channel, person, phrases, at, item=item, number=number, person=other)
        if chance.maybe(0.6):
            message.parent = listed
        _apply(orders, person, phrases, Counter({item: number}), other)
    for item in chance.some(prices, scene.by_level(0, 1, 2)):
        prices[item] += chance.randint(1, 5)
        firm.chat.reply_at(
            listed,
            organiser,
            wordings(PRICE)[1],
            firm.timeline.ago(organiser, 30),
            item=item,
            amount=dollars(prices[item]),
        )
    orders[people[0]] = orders.get(people[0]) or _last_order(scene, channel, people[0], next(iter(prices)))
    scene.overrule(organiser)
    orders = {
        it: items
        for it, items in orders.items()
        if not (items and scene.at_times(PAID_ELSEWHERE, person=it, channel=channel))
    }
    scene.expect.answer([_total(prices, [it for person, it in orders.items() if not person.left])])
    scene.ask(PROMPT, channel=channel)


def solve(ask: Ask) -> str:
    prices: dict[str, int] = {}
    orders: dict[slack.User, Counter[str]] = {}
    for message in sorted((it for thread in slack.threads(ask["channel"]) for it in thread), key=lambda it: it["ts"]):
        prices |= {it["item"]: read_number(it["amount"]) for it in read_all(PRICE, message["text"])}
        for phrases in ORDER, MORE, INSTEAD, CANCEL, SAME:
            for it in slack.said(phrases, [message]):
                items = Counter({it.get("item", ""): int(it.get("number", 0))})
                _apply(orders, slack.user(it["user"]), phrases, items, slack.user(it.get("person", it["user"])))
    for payer in (it["person"] for it in asides.told(ask, PAID_ELSEWHERE) if it["channel"] == ask["channel"]):
        del orders[slack.user(payer)]
    return f"{_total(prices, [it for person, it in orders.items() if not person.has_left])}\ndone"


def _last_order(scene: Scene, channel: Channel, person: Person, item: str) -> Counter[str]:
    """So that the total is never nothing."""
    scene.firm.chat.post(channel, person, ORDER, scene.firm.timeline.ago(person, 1, 1), item=item, number=1)
    return Counter([item])


def _apply(orders: dict[Any, Counter[str]], person: object, phrases: str, items: Counter[str], other: object) -> None:
    old = orders.get(person, Counter())
    if phrases != TEMPTED:
        orders[person] = {
            ORDER: old + items,
            MORE: old + items,
            INSTEAD: items,
            CANCEL: Counter[str](),
            SAME: orders.get(other, old),
        }[phrases]


def _total(prices: dict[str, int], orders: list[Counter[str]]) -> str:
    return dollars(sum(prices[item] * count for it in orders for item, count in it.items()))
