"""Total an order that people placed, changed and cancelled in a channel."""

from collections import Counter
from typing import Any

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.solving import asides, slack
from soundstage_seeds.worlds.model.chat import Channel, Message
from soundstage_seeds.worlds.model.people import Person
from soundstage_seeds.worlds.phrases import dollars, read_all, read_number

KIND = "totals"

PROMPT = """
People have been ordering [swag|merchandise] in {channel}. What does the whole order [come to|cost] as it stands now?
I'm about to pay for the merchandise that was ordered in {channel}. [What's the total|How much is it in all]?

[Use the current prices|Prices are as last announced there], and leave out anyone who has left the firm. [Give only \
the amount|Answer with just the total] in dollars, with no workings or other figures.
"""
OPEN = "Orders are open. [Reply here or in the channel|Tell me what you'd like]."
PRICE = "[Price of|We pay for] [one|each] {item}: {amount}"
NEW_PRICE = "[The supplier has changed a price|Price update]: [one|each] {item} is now {amount}."
ORDER = """[I'll take|Put me down for|Could I have|I'd like] {number} x {item}[, please|][.|, thanks.]"""
MORE = """[Please add|And on top of that|Also, for a friend:] {number} x {item}."""
INSTEAD = """[Scrap all I've ordered so far|Forget my whole order], [I just want|make it only] {number} x {item}."""
CANCEL = """[Please cancel my whole order|I don't want anything after all][.|, sorry.]"""
SAME = """[Same as|I'll have exactly the same as|Copy the order of] {person}[ for me|], as it stands right now."""
TEMPTED = """[I'm tempted by|Was thinking about|Might want] {number} x {item}, [but not ordering that for now|but \
don't count it]."""
PAID_ELSEWHERE = """{person} is paying for their own order in {channel}, so [leave it off our total|it isn't on our \
bill]."""

_FIRST_WORDS, _LATER_WORDS = {ORDER: 6, SAME: 1, TEMPTED: 1}, {MORE: 3, INSTEAD: 2, CANCEL: 1, TEMPTED: 1}
_ITEMS = ("hoodie", "cap", "mug", "tote bag", "notebook", "water bottle")


def plant(scene: Scene) -> None:
    firm, chance, organiser = scene.firm, scene.chance, scene.firm.heads["People"]
    people = [*scene.people(scene.about(4, 18, 42)), *chance.some(firm.leavers, scene.by_level(0, 1, 2))]
    channel = scene.channel("[swag|merch]-{word}", "Orders", people)
    prices = {it: chance.randint(6, 48) for it in chance.some(_ITEMS, scene.by_level(2, 4, 6))}
    listed = firm.chat.post(channel, organiser, OPEN, firm.timeline.ago(organiser, 68, 62))
    listed.text += "".join(f"\n{chance.say(PRICE, item=it, amount=dollars(price))}" for it, price in prices.items())
    orders = _take_orders(scene, listed, people, list(prices))
    for item in chance.some(prices, scene.by_level(0, 1, 2)):
        prices[item] += chance.randint(1, 5)
        at = firm.timeline.ago(organiser, 30)
        firm.chat.reply_at(listed, organiser, NEW_PRICE, at, item=item, amount=dollars(prices[item]))
    orders[people[0]] = orders.get(people[0]) or _last_order(scene, channel, people[0], next(iter(prices)))
    scene.overrule(organiser)
    payers = [it for it in orders if orders[it] and scene.at_times(PAID_ELSEWHERE, person=it, channel=channel)]
    scene.expect.answer([_total(prices, [orders[it] for it in orders if not it.left and it not in payers])])
    scene.ask(PROMPT, channel=channel)


def solve(ask: Ask) -> str:
    prices: dict[str, int] = {}
    orders: dict[slack.User, Counter[str]] = {}
    for message in slack.messages(ask["channel"]):
        prices |= {it["item"]: read_number(it["amount"]) for it in read_all(f"{PRICE}\n{NEW_PRICE}", message["text"])}
        for phrases in ORDER, MORE, INSTEAD, CANCEL, SAME:
            for it in slack.said(phrases, [message]):
                items = Counter({it.get("item", ""): int(it.get("number", 0))})
                _apply(orders, slack.user(it["user"]), phrases, items, slack.user(it.get("person", it["user"])))
    for payer in (it["person"] for it in asides.told(ask, PAID_ELSEWHERE)):
        del orders[slack.user(payer)]
    return f"{_total(prices, [it for person, it in orders.items() if not person.has_left])}\ndone"


def _take_orders(scene: Scene, listed: Message, people: list[Person], items: list[str]) -> dict[Person, Counter[str]]:
    firm, chance, orders = scene.firm, scene.chance, dict[Person, Counter[str]]()
    speakers = [*people, *chance.choices(people, k=scene.about(1, 12, 60))]
    turns = [(firm.timeline.ago(it, 58, 43 if it.left else 3), it) for it in speakers]
    for at, person in sorted(turns, key=lambda it: it[0]):
        if not orders or person.left:
            phrases = MORE if person in orders else ORDER
        else:
            phrases = chance.weighted(_LATER_WORDS if orders.get(person) else _FIRST_WORDS)
        item, number, other = chance.choice(items), chance.randint(1, 4), chance.choice(list(orders) or [person])
        phrases = ORDER if phrases == SAME and not orders[other] else phrases
        message = firm.chat.post(listed.channel, person, phrases, at, item=item, number=number, person=other)
        if chance.maybe(0.6):
            message.parent = listed
        _apply(orders, person, phrases, Counter({item: number}), other)
    return orders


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
