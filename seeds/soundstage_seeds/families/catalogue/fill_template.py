"""Copy a template for each customer, fill it in, file it and share it."""

import re
from functools import partial

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.situations.paperwork import earlier, new_name, plainly_named
from soundstage_seeds.families.solving import asides, box, docs, drive, slack
from soundstage_seeds.worlds.history.customers import FEE, RENEWAL, TIER, file_contract, new_customer
from soundstage_seeds.worlds.model.firm import TIERS, Customer
from soundstage_seeds.worlds.model.google_drive import Item
from soundstage_seeds.worlds.model.people import Person
from soundstage_seeds.worlds.phrases import dollars, read_all

KIND, DRIVE = "reconcile", True

PROMPT = """
[I need|Please prepare] a renewal letter for each of these customers: {customers}.

[Copy|For each, make a copy of] the [current|approved] template in the Google Drive folder "{templates}", and \
[replace its placeholders|fill in its placeholders] from the customer's contract in Box. [Keep the rest of its \
text|Leave its other words as they are]. If {decider} has agreed to another fee in {channel}, use that one.

[Name each|Call each copy] "Renewal letter for" and the customer's name, put it in my folder "{folder}", and [let \
{reviewer} comment on it|give {reviewer} access to it as a commenter]. [Share the letters, not the folder|Don't share \
the folder itself].
"""
NEW_FEE = """[Can|Could] we [renew|keep] {customer} at {value}[ a year|]?
{customer} [is pushing back on the price|has had a cheaper quote]. [I'd like to offer|Proposing] {value}."""
RETIRED = "[Withdrawn|No longer approved], [so please don't use this one|and kept only for the record]."

_NAME = "Renewal letter for {}"
_TEMPLATE = """
# Your renewal with {firm}

Dear {customer},

[Thank you for another year with us|It has been a pleasure to work with you this year]. {opening}

Plan: {plan}

Annual fee: {fee}

Renewal date: {renewal_date}

[Nothing is needed from you|You need do nothing] unless {customer} would like to change these terms."""
_OPENINGS = "Here are the terms of the year ahead.", "Your agreement renews as below.", "These will be your terms."
_FIELDS = {"plan": "Plan", "fee": "Annual fee", "renewal_date": "Renewal date"}


def plant(scene: Scene) -> None:
    firm, chance, decider = scene.firm, scene.chance, scene.firm.heads["Sales"]
    channel = scene.channel("renewals {word}", "Fees for the coming renewals", [decider, *scene.people(5)])
    templates, text = _keep_templates(scene, decider)
    folder = firm.google_drive.folder(None, new_name(scene, "{word} renewals"), firm.me)
    reviewer, customers = plainly_named(scene)[0], [new_customer(firm) for _ in range(scene.about(1, 3, 6))]
    scene.overrule(decider, "the renewal letters")
    for customer in customers:
        file_contract(firm, customer)
        offer = partial(lambda fee: dollars(fee - 50 * chance.randint(1, 20)), customer.fee)
        fee = scene.propose(channel, decider, NEW_FEE, offer, customer=customer) if chance.maybe(0.7) else None
        if not scene.leaves_out(customer):
            _expect_letter(scene, customer, fee or dollars(customer.fee), text, folder, reviewer)
    names = {"templates": templates, "folder": folder, "channel": channel}
    scene.ask(PROMPT, customers=", ".join(map(str, customers)), decider=decider, reviewer=reviewer, **names)


def _keep_templates(scene: Scene, owner: Person) -> tuple[Item, str]:
    """A folder that the user can only read, and the text of the one template in it that is not withdrawn."""
    firm, chance, google_drive = scene.firm, scene.chance, scene.firm.google_drive
    folder = google_drive.folder(None, new_name(scene, "{word} letter templates"), owner)
    folder.roles[firm.me.email] = "reader"
    slots = {it: f"{{{{{it}}}}}" for it in ("customer", *_FIELDS)}
    openings, names = chance.some(_OPENINGS, scene.by_level(1, 2, 3)), chance.shuffled(("", " v2", " final"))
    texts = [chance.write(_TEMPLATE, firm=firm.name, opening=it, **slots) for it in openings]
    for index, (text, name) in enumerate(zip(texts, names, strict=False)):
        text = f"{chance.say(RETIRED)}\n\n{text}" if index else text
        google_drive.document(folder, f"Renewal template{name}", text, owner, earlier(scene, owner))
    return folder, texts[0]


def _expect_letter(scene: Scene, customer: Customer, fee: str, template: str, folder: Item, reviewer: Person) -> None:
    """Its words are the template's, and a value may have any usual spelling."""
    words = template.removeprefix("# ").replace("{{customer}}", customer.name).split()
    pattern = r"\s+".join(r"[^\n{}]{1,40}" if it.startswith("{{") else re.escape(it) for it in words)
    letter = scene.expect.made(
        "document", _NAME.format(customer), parent_id=folder.id, text={"regex": rf"^\s*{pattern}\s*$"}
    )
    for label, fact in zip(_FIELDS.values(), (customer.tier, fee, str(customer.renews)), strict=True):
        rivals = {"candidates": list(TIERS)} if fact in TIERS else {}
        text = {"starts_with": f"{label}:", "mentions": fact, **rivals}
        scene.expect.added("drive_paragraphs", {"file_id": letter, "text": text})
    scene.expect.granted(letter, reviewer, "commenter")


def solve(ask: Ask) -> str:
    (template,) = (it for it in drive.children(drive.named(ask["templates"])) if not read_all(RETIRED, drive.text(it)))
    fees = {it["customer"]: it["value"] for it in slack.agreed(ask["channel"], NEW_FEE, slack.user(ask["decider"]))}
    for customer in ask["customers"].split(", "):
        if customer in asides.left_out(ask):
            continue
        found = read_all(f"{TIER}\n{FEE}\n{RENEWAL}", box.contract(customer))
        terms = {name: value for it in found for name, value in it.items()}
        values = {"plan": terms["tier"], "fee": fees.get(customer, terms["amount"]), "renewal_date": terms["day"]}
        letter = drive.copy(template, _NAME.format(customer), drive.named(ask["folder"]))
        docs.replace(letter, {f"{{{{{name}}}}}": it for name, it in (values | {"customer": customer}).items()})
        drive.share(letter, slack.user(ask["reviewer"]).email, "commenter")
    return "done"
