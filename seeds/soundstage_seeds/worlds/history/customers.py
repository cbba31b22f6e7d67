"""Customers, with their contracts and the people who look after them."""

from soundstage_seeds.worlds.history.work import file_issue, trade_words
from soundstage_seeds.worlds.industries import stem
from soundstage_seeds.worlds.model.drive import File
from soundstage_seeds.worlds.model.firm import TIERS, Customer, Firm
from soundstage_seeds.worlds.phrases import dollars

TIER = """[Plan|Tier|Service level]: {tier}
The customer [subscribes to|is on|has chosen] the {tier} plan."""
FEE = """[Annual fee|Fee for each year]: {amount}
The customer pays {amount} [a year|per year, in advance]."""
RENEWAL = """[Renewal date|Renews on|Next renewal]: {day}
This agreement renews [by itself|automatically] on {day}."""

_CONTRACT = """
# [Agreement|Order form|Subscription agreement]: {customer}

Between {firm} and {customer}. Account owner: {owner}

{terms}

[Signed by both parties|Countersigned and filed|Signed copy held by Finance].
"""
_WON = """[Signed|Closed|Just got the signature from] {customer}[!|. {tier} plan.|, finally.]
{customer} [is in|have signed|said yes][!|. They came for the {feature}.|. Thanks to everyone who helped.]"""
_CHEER = """[Congratulations|Nice one|Great news|Well done|Brilliant][!|, that was a long one.| {person}!]"""
_TROUBLE = "{customer}: {feature} {symptom}"


def new_customer(firm: Firm) -> Customer:
    """A customer of the `firm`, of whom nothing is written down yet."""
    chance = firm.chance
    tier = chance.choice(TIERS)
    fee = 1200 * chance.randint(*{"Enterprise": (40, 150), "Business": (12, 39), "Starter": (2, 11)}[tier])
    name = f"{stem(chance)} {chance.say(firm.industry.customer)}"
    firm.customers.append(
        Customer(name, tier, chance.choice(firm.departments["Sales"]), fee, firm.timeline.day(25, 70))
    )
    return firm.customers[-1]


def file_contract(firm: Firm, customer: Customer, *more: str) -> File:
    """Put the contract of that `customer` in their folder, with any `more` terms."""
    chance = firm.chance
    terms = [
        chance.say(TIER, tier=customer.tier),
        chance.say(FEE, amount=dollars(customer.fee)),
        chance.say(RENEWAL, day=customer.renews.isoformat()),
        *more,
    ]
    listed = "\n".join(f"- {it}" for it in chance.shuffled(terms))
    text = chance.write(_CONTRACT, firm=firm.name, customer=customer, owner=customer.owner, terms=listed)
    name = chance.say("{customer} [contract|agreement|order form].md", customer=customer)
    at = firm.timeline.ago(customer.owner, 128, 70)
    return firm.drive.file(firm.drive.folder(f"Customers/{customer}"), name, text, customer.owner, at)


def win_customers(firm: Firm, count: int) -> None:
    chance, support = firm.chance, firm.tracker.teams["Support"]
    for _ in range(count):
        customer = new_customer(firm)
        signed = file_contract(firm, customer).versions[0].at
        words = trade_words(firm) | {"customer": customer, "tier": customer.tier}
        news = firm.chat.post(
            firm.chat.channels["sales"], customer.owner, _WON, firm.timeline.after(signed, customer.owner), **words
        )
        for person in chance.some(firm.regulars, chance.randint(0, 3)):
            firm.chat.reply(news, person, _CHEER, person=customer.owner)
        for _ in range(chance.randint(0, 4)):
            issue = file_issue(firm, support, chance.choice(("Done", "Done", "")), days_ago=(68, 2))
            issue.title = chance.say(_TROUBLE, customer=customer, **trade_words(firm))
            issue.labels = ["Customer"]
