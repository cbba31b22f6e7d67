"""Written policies. Each has an old edition that is easy to find, one in force, an amendment, and perhaps a draft."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from soundstage_seeds.worlds.history.debates import remarks
from soundstage_seeds.worlds.model.firm import Firm
from soundstage_seeds.worlds.model.timeline import DAY
from soundstage_seeds.worlds.phrases import YEAR

FOLDER, CHANNEL = "Operations/Governance", "announcements"
IN_FORCE = "In force from {day}. This edition replaces all earlier ones."
AMENDMENT = """[An amendment|One change|A correction] to this, [effective now|which applies to everything still open]. \
[The rule now reads|New wording]:"""

_NEWS = """[There is a new edition of|We have rewritten|Please read the updated] our {title}[.|. It is in Box.]
[The|Our] {title} has been [revised|overhauled|brought up to date][.|, and the new text is in Box.]"""
_POINTER = """[For anyone looking|Since people keep asking|Pinning this], [the|our] {title} is in Box: {file}"""
_TEXT = """
# {title}

{standing}
Owner: {owner}{amendments}

{purpose}

{rules}

[Questions go to the owner|If a case is not covered, ask the owner|Ask the owner if anything is unclear].
"""
_AMENDMENTS = f", who announces any amendment in #{CHANNEL}. An amendment overrides this text."


@dataclass(frozen=True)
class Policy:
    """A policy whose figures differ from one firm and edition to the next.

    Attributes:
        title: Such as `Expense Policy`.
        department: Its head owns the policy.
        purpose: Its opening, with the rules that never change.
        terms: By name, the phrases of a rule with a `{number}`, and the three or more values that it can have.
    """

    title: str
    department: str
    purpose: str
    terms: Mapping[str, tuple[str, Sequence[int]]]


def adopt(firm: Firm, policy: Policy) -> dict[str, int]:
    """The terms of the `policy` that are in force in the `firm`, which gets its documents if it lacks them."""
    if policy.title not in firm.policies:
        drawn = {name: firm.chance.some(values, 3) for name, (_, values) in policy.terms.items()}
        old, current, other = ({name: it[index] for name, it in drawn.items()} for index in range(3))
        _publish_old(firm, policy, old)
        amended = firm.chance.choice(list(policy.terms))
        _publish_current(firm, policy, current, amended, other[amended])
        firm.policies[policy.title] = current | {amended: other[amended]}
    return firm.policies[policy.title]


def _publish_old(firm: Firm, policy: Policy, terms: dict[str, int]) -> None:
    owner, since = firm.heads[policy.department], date(YEAR - 1, firm.chance.randint(9, 11), 1)
    text = _text(firm, policy, terms, f"In force from {since}. Reviewed every year by Operations.")
    file = firm.drive.file(
        firm.drive.folder("Company/Handbook"), f"{policy.title}.md", text, owner, firm.timeline.on(owner, since)
    )
    at = firm.timeline.ago(owner, 118, 100)
    firm.chat.post(firm.chat.channels["general"], owner, _POINTER, at, title=policy.title, file=file).is_pinned = True


def _publish_current(firm: Firm, policy: Policy, terms: dict[str, int], amended: str, value: int) -> None:
    chance, owner, folder = firm.chance, firm.heads[policy.department], firm.drive.folder(FOLDER)
    at = firm.timeline.ago(owner, 98, 80)
    text = _text(firm, policy, terms, IN_FORCE.format(day=at.date()), _AMENDMENTS)
    firm.drive.file(
        folder, chance.say("[GOV|POL]-{n} {title}.md", n=chance.randint(10, 99), title=policy.title), text, owner, at
    )
    news = firm.chat.post(firm.chat.channels[CHANNEL], owner, _NEWS, firm.timeline.after(at, owner), title=policy.title)
    remarks(firm, news, firm.regulars, chance.randint(1, 5))
    rule = chance.say(policy.terms[amended][0], number=value)
    amendment = firm.chat.reply_at(news, owner, AMENDMENT, firm.timeline.ago(owner, 68, 62))
    amendment.text += f"\n{rule}"
    if chance.maybe():
        proposed = {name: chance.choice(values) for name, (_, values) in policy.terms.items()}
        draft = _text(firm, policy, proposed, f"Proposed for {firm.timeline.today + DAY * 120}. Not yet approved.")
        firm.drive.file(folder, f"{policy.title} next edition.md", draft, owner, firm.timeline.ago(owner, 20))


def _text(firm: Firm, policy: Policy, terms: dict[str, int], standing: str, amendments: str = "") -> str:
    rules = "\n".join(f"- {firm.chance.say(policy.terms[name][0], number=value)}" for name, value in terms.items())
    owner, purpose = firm.heads[policy.department], firm.chance.write(policy.purpose)
    return firm.chance.write(
        _TEXT, title=policy.title, standing=standing, owner=owner, amendments=amendments, purpose=purpose, rules=rules
    )


EVERYDAY = [
    Policy(
        "Remote Work Policy",
        "People",
        "We work across time zones, [so write things down|and nobody should have to answer at night].",
        {
            "abroad": ("You may work from another country for up to {number} days a year.", (20, 30, 45, 60)),
            "desk": ("We pay up to ${number} towards a desk at home.", (300, 450, 600, 800)),
        },
    ),
    Policy(
        "Laptop and Password Policy",
        "Operations",
        "This covers every device that [can reach customers' data|the firm has paid for].",
        {
            "lock": ("Screens lock after {number} minutes.", (2, 5, 10, 15)),
            "renew": ("Laptops are replaced after {number} months.", (24, 36, 42, 48)),
        },
    ),
    Policy(
        "Learning Budget Policy",
        "People",
        "Books, courses and conferences [all count|come from one pot].",
        {
            "budget": ("Each person may spend ${number} a year.", (750, 1000, 1500, 2000)),
            "days": ("You may take {number} days a year for study.", (2, 3, 5, 8)),
        },
    ),
]
