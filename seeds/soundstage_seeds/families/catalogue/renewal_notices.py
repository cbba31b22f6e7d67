"""Put each customer's last day for giving notice on a calendar."""

from datetime import date

from soundstage_seeds.families.expectations import EVENT_TIMES
from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.solving import asides, box, calendar, slack
from soundstage_seeds.worlds.history.customers import RENEWAL, file_contract, new_customer
from soundstage_seeds.worlds.history.debates import remarks
from soundstage_seeds.worlds.industries import stem
from soundstage_seeds.worlds.model.chat import Channel
from soundstage_seeds.worlds.model.drive import table
from soundstage_seeds.worlds.model.firm import Customer
from soundstage_seeds.worlds.model.timeline import DAY
from soundstage_seeds.worlds.phrases import read_all, read_day, says

KIND = "reconcile"

PROMPT = """
[Please bring|I need] my {calendar} calendar up to date for the customers listed in Box at {sheet}.
For the customers in {sheet} in Box, [complete|finish] my {calendar} calendar.

Each needs one all-day event, with the customer's full name in its title, on their notice deadline: the renewal date \
less the notice period, in calendar days, even if that is a weekend.

[Their papers are|The contracts are] in their folders under Customers, and [only signed amendments count|an amendment \
counts only once it is signed]. [Skip|Don't add] anyone who, going by {channel}, is leaving us.

If a customer has an event already, [keep it, and move it if its date is wrong|move that one if need be instead of \
adding another].
"""
NOTICE = """[Notice period|Notice to cancel]: {number} days
Either side may cancel with {number} days' [written |]notice before the renewal."""
SIGNED = "[Signed by both parties|Countersigned and in effect|Executed by both sides]."
UNSIGNED = "[Awaiting the customer's signature|Sent for signature, not returned|Draft for discussion, unsigned]."
LEAVING = """[Bad news|Sorry to report|It's official]: {customer} [are leaving us|have cancelled|won't be renewing].
[We've lost|Closed as lost:] {customer}. [They went with a rival|Their budget was cut|They were bought]."""
STAYING = """[Good news|Update|Plot twist]: {customer} [are staying after all|have withdrawn their \
cancellation|changed their minds]."""
WOBBLING = """{customer} [are threatening to leave|might cancel|are looking at rivals], [but nothing is decided|no \
notice so far]."""


def plant(scene: Scene) -> None:
    firm, chance = scene.firm, scene.chance
    channel = scene.channel("[renewals|accounts]-{word}", "News of renewals")
    renewals = firm.agenda.calendar(f"{stem(chance)} renewals", firm.me)
    customers = [new_customer(firm) for _ in range(scene.about(3, 14, 34))]
    scene.overrule(firm.heads["Sales"], "the notice reminders")
    for customer in customers:
        deadline, is_first = _file_papers(scene, customer), customer is customers[0]
        if not is_first and _is_leaving(scene, channel, customer):
            continue
        if is_first or chance.maybe(0.7):
            if not scene.leaves_out(customer):
                scene.expect.all_day(renewals, customer.name, deadline)
            continue
        event = firm.agenda.add_all_day(
            renewals, f"{customer}: notice deadline", deadline + DAY * chance.choice((0, 7, -15))
        )
        if event.start.date() != deadline:
            days = {"start.date": str(deadline), "end.date": {"in": [str(deadline), str(deadline + DAY)]}}
            scene.expect.changed("calendar_events", {"id": event.id}, days, ignore=EVENT_TIMES[2:])
    listed = table("customer,owner", sorted([it.name, str(it.owner)] for it in customers))
    sheet = scene.file(firm.drive.folder("Operations/Renewals"), f"{renewals}.csv", listed)
    scene.ask(PROMPT, calendar=renewals, sheet=sheet, channel=channel)


def solve(ask: Ask) -> str:
    messages = slack.messages(ask["channel"])
    lost = {it["customer"] for it in slack.said(LEAVING, messages)} - {
        it["customer"] for it in slack.said(STAYING, messages)
    }
    lost |= asides.left_out(ask)
    events = calendar.events(ask["calendar"])
    for customer in (it["customer"] for it in box.rows(box.item(ask["sheet"])) if it["customer"] not in lost):
        papers = "\n".join(it for it in map(box.text, box.files(f"Customers/{customer}")) if not says(UNSIGNED, it))
        deadline = read_day(read_all(RENEWAL, papers)[-1]["day"]) - DAY * int(read_all(NOTICE, papers)[-1]["number"])
        event = next((it for it in events if customer in it["summary"]), None)
        if event is None:
            calendar.add(ask["calendar"], f"{customer}: notice deadline", calendar.all_day(deadline))
        elif event["start"]["date"] != str(deadline):
            calendar.change(ask["calendar"], event, **calendar.all_day(deadline))
    return "done"


def _file_papers(scene: Scene, customer: Customer) -> date:
    firm, chance = scene.firm, scene.chance
    customer.renews = firm.timeline.today + DAY * chance.randint(115, 190)
    notice = chance.choice((30, 45, 60, 90))
    folder = file_contract(firm, customer, chance.say(NOTICE, number=notice)).folder
    for number in range(chance.choice(scene.by_level((0,), (0, 0, 1), (0, 1, 1, 2)))):
        renews, days = customer.renews + DAY * chance.randint(10, 60), chance.choice((14, 21, 75))
        moves_date, is_signed = chance.maybe(), chance.maybe(0.65)
        term = chance.say(RENEWAL, day=str(renews)) if moves_date else chance.say(NOTICE, number=days)
        standing = chance.say(SIGNED if is_signed else UNSIGNED)
        text = f"# Amendment {number + 1}: {customer}\n\n- {term}\n\nAll else stays as it is.\n{standing}\n"
        at = firm.timeline.ago(customer.owner, 60 - 25 * number, 40 - 25 * number)
        firm.drive.file(folder, f"Amendment {number + 1}.md", text, customer.owner, at)
        if is_signed:
            customer.renews, notice = (renews, notice) if moves_date else (customer.renews, days)
    return customer.renews - DAY * notice


def _is_leaving(scene: Scene, channel: Channel, customer: Customer) -> bool:
    fate = scene.chance.weighted({"": 6, "leaves": 2, "returns": 1, "wobbles": 1})
    if fate:
        news = scene.post(channel, customer.owner, WOBBLING if fate == "wobbles" else LEAVING, customer=customer)
        remarks(scene.firm, news, scene.firm.regulars, scene.chance.randint(0, 4))
        if fate == "returns":
            scene.firm.chat.reply(news, customer.owner, STAYING, customer=customer)
    return fate == "leaves"
