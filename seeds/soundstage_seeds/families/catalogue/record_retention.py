"""Delete the records that are past their time, and none that are on hold."""

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.solving import asides, box, calendar, slack
from soundstage_seeds.worlds.history.customers import new_customer
from soundstage_seeds.worlds.history.debates import remarks
from soundstage_seeds.worlds.history.policies import Policy, adopt
from soundstage_seeds.worlds.model.timeline import DAY
from soundstage_seeds.worlds.phrases import read_all, read_day, says

KIND = "policy"

POLICY = Policy(
    "Records Retention Policy",
    "Operations",
    "A record is deleted once it has been closed for longer than its kind is kept. A record that was reopened is not "
    "closed. Nothing about a customer is deleted while there is a legal hold on them. Holds are placed and lifted in "
    "#legal-holds.",
    {
        "export": ("A support export is kept for {number} days.", (60, 90, 120, 150)),
        "recording": ("A call transcript is kept for {number} days.", (100, 180, 240, 300)),
        "quote": ("A quote is kept for {number} days.", (200, 270, 365, 450)),
    },
)
PROMPT = """
[Please do the quarterly clear-out of|It's time to purge] {folder} in Box: delete the records that are due for \
deletion today. {policy}
Delete whatever we should no longer be keeping in the Box folder {folder}, at any depth. {policy}

[Leave the folders themselves|Keep all folders, even empty ones].
"""
ABOUT = "[Kind|Type of record]: {kind}"
WHOSE = "[Customer|Concerns]: {customer}"
CLOSED_ON = "[Closed|Closed on|Matter closed]: {day}"
REOPENED = "[This has been reopened|Reopening this one], [they came back to us|there's a follow-up question]."
HOLD = """[Placing|Counsel has asked for] a legal hold on {customer}[.|, until further notice.]"""
LIFTED = """[The hold on|Our hold for] {customer} [is lifted|has ended][.|, the matter is settled.]"""
RUMOUR = """[Will we need|Has anyone asked for] a hold on {customer}? [None so far|There isn't one yet]."""

KINDS = {"support export": "export", "call transcript": "recording", "quote": "quote"}
HOLDS = "legal-holds"


def plant(scene: Scene) -> None:
    firm, chance = scene.firm, scene.chance
    terms, folder = adopt(firm, POLICY), scene.folder("Operations/Records/{word} region")
    channel = firm.chat.channels.get(HOLDS) or firm.chat.channel(HOLDS, "Legal holds", [*scene.people(6), firm.me])
    fates = ["", *chance.deal(scene.by_level(1, 5, 11), {"held": 2, "lifted": 2, "": 3, "rumour": 1})]
    customers = {new_customer(firm): it for it in fates}
    for customer, fate in customers.items():
        if fate:
            news = scene.post(
                channel, firm.heads["Operations"], RUMOUR if fate == "rumour" else HOLD, customer=customer
            )
            remarks(firm, news, firm.regulars, chance.randint(0, 4))
            if fate == "lifted":
                firm.chat.reply(news, news.author, LIFTED, customer=customer)
    scene.overrule(firm.heads["Operations"], "the records purge")
    for index in range(scene.about(5, 24, 66)):
        kind, customer = chance.choice(list(KINDS)), chance.choice(list(customers)[: index + 1])
        is_old = index == 0 or chance.maybe(0.65)
        closed = firm.timeline.today - DAY * (
            terms[KINDS[kind]] + (chance.randint(3, 70) if is_old else -chance.randint(3, 13))
        )
        lines = [
            chance.say(ABOUT, kind=kind),
            chance.say(WHOSE, customer=customer),
            chance.say(CLOSED_ON, day=str(closed)),
        ]
        place = firm.drive.folder(
            f"{folder}{chance.choice(scene.by_level(['/Main'], ['/Main', '/Old'], ['', '/Main', '/Old', '/Old/Misc']))}"
        )
        record = scene.document(place, f"{scene.reference('REC')}.md", lines, days_ago=45)
        if index and chance.maybe(scene.by_level(0, 0.08, 0.12)):
            firm.drive.comment(record, customer.owner, REOPENED)
        elif is_old and customers[customer] != "held" and not scene.leaves_out(record.name):
            scene.expect.removed("box_files", {"id": record.id})
    scene.ask(PROMPT, folder=folder, policy=scene.allude(POLICY))


def solve(ask: Ask) -> str:
    terms = box.terms(POLICY)
    held = {it["customer"] for it in slack.statements(HOLDS, HOLD)} - {
        it["customer"] for it in slack.statements(HOLDS, LIFTED)
    }
    for record in box.files(ask["folder"]):
        story = box.story(record)
        facts = {name: it for found in read_all(f"{ABOUT}\n{WHOSE}\n{CLOSED_ON}", story) for name, it in found.items()}
        is_old = (calendar.today() - read_day(facts["day"])).days > terms[KINDS[facts["kind"]]]
        if (
            is_old
            and facts["customer"] not in held
            and not says(REOPENED, story)
            and record["name"] not in asides.left_out(ask)
        ):
            box.call("DELETE", f"files/{record['id']}")
    return "done"
