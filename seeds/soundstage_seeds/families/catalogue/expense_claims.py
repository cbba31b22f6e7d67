"""Sort expense claims into approved and returned by the firm's policy."""

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.solving import asides, box
from soundstage_seeds.worlds.history.policies import Policy, adopt
from soundstage_seeds.worlds.model.timeline import DAY
from soundstage_seeds.worlds.phrases import dollars, read_all, read_day, read_number, says

KIND = "policy"

POLICY = Policy(
    "Expense Policy",
    "Finance",
    "A claim is approved only if it keeps to every rule below, and is otherwise returned whole. The owner of this "
    "policy can waive the rules for one claim by a comment on it, and nobody else can. A receipt may follow in a "
    "comment.",
    {
        "meal": ("A meal may cost up to ${number} for each person.", (35, 45, 55, 70)),
        "hotel": ("A hotel may cost up to ${number} a night.", (160, 190, 225, 260)),
        "receipt": ("Any item of more than ${number} needs a receipt.", (20, 40, 60, 80)),
        "days": ("A claim must be submitted within {number} days of the trip's last day.", (14, 21, 30, 45)),
    },
)
PROMPT = """
[Please go through|Can you review] the expense claims in Box at {folder}/Inbox[?|.] {policy}
There's a [batch|pile] of expense claims waiting in {folder}/Inbox in Box. {policy}

Move each to Approved or to Returned, beside the inbox. [Don't edit or comment on them|Moving them is all that's \
needed].
"""
TRIP = "[Trip ended|Last day of the trip]: {day}"
SUBMITTED = "[Submitted|Handed in]: {day}"
SHARED_ITEM = "{what} for {number} {unit}, {amount} in all, {proof}"
ITEM = "{what}, {amount}, {proof}"
RECEIPTS = "[Found the missing receipts|The missing receipts turned up] and [gave them to Finance|have sent them in]."
WAIVED = """[I'm waiving the rules for this claim|Approving this one as an exception], [it was at my request|given \
the circumstances]."""
CHAT = """[I'll look for the missing receipts|Please be quick with this one|Asking Finance for an exception], \
[thanks|fingers crossed]."""
REFUSED = """[Send back|Return] claim {issue} [however good it looks|in any case]: [it was paid once already|the trip \
was private]."""


def plant(scene: Scene) -> None:
    firm, chance = scene.firm, scene.chance
    terms = adopt(firm, POLICY)
    folder = scene.folder("Finance/Claims/{word} trip")
    owner = firm.heads["Finance"]
    inbox, approved, returned = (firm.drive.folder(f"{folder}/{it}") for it in ("Inbox", "Approved", "Returned"))
    scene.overrule(owner)
    for fault in chance.deal(scene.about(4, 16, 42), {"": 4, "meal": 1, "hotel": 1, "receipt": 2, "days": 1}):
        person = chance.choice([it for it in firm.regulars if it is not owner])
        lines = _claim(scene, {name: it + _excess(scene, it, name == fault) for name, it in terms.items()})
        claim = scene.document(
            inbox, f"{scene.reference('EXP')} {person.last}.md", [f"Claimant: {person}", *lines], person, days_ago=45
        )
        note = chance.weighted({"": scene.by_level(40, 8, 4), RECEIPTS: 2, WAIVED: 2, CHAT: 1})
        author = chance.choice((owner, *scene.people(1, but=[owner, person]))) if note == WAIVED else person
        if note:
            firm.drive.comment(claim, author, note)
        is_good = not fault or author is owner or (fault, note) == ("receipt", RECEIPTS)
        is_good = is_good and (author is owner or not scene.at_times(REFUSED, issue=claim.name.split()[0]))
        scene.expect.moved(claim, approved if is_good else returned)
    scene.ask(PROMPT, folder=folder, policy=scene.allude(POLICY))


def solve(ask: Ask) -> str:
    terms, owner = box.terms(POLICY), box.holder_of("Head of Finance")
    for claim in box.files(f"{ask['folder']}/Inbox"):
        story = box.story(claim)
        trip, submitted = (read_day(read_all(it, story)[0]["day"]) for it in (TRIP, SUBMITTED))
        is_good = (submitted - trip).days <= terms["days"]
        is_good &= all(it["issue"] not in claim["name"] for it in asides.told(ask, REFUSED))
        for item in read_all(f"{SHARED_ITEM}\n{ITEM}", story):
            amount = read_number(item["amount"])
            is_good &= item["proof"] == "receipt attached" or amount <= terms["receipt"] or says(RECEIPTS, story)
            if "number" in item:
                is_good &= amount <= int(item["number"]) * terms["hotel" if item["what"] == "Hotel" else "meal"]
        box.move(
            claim,
            f"{ask['folder']}/{'Approved' if is_good or says(WAIVED, box.comments(claim, owner)) else 'Returned'}",
        )
    return "done"


def _excess(scene: Scene, limit: int, is_over: bool) -> int:
    return scene.chance.randint(1, limit // 4) * (1 if is_over else -1)


def _claim(scene: Scene, figures: dict[str, int]) -> list[str]:
    chance, submitted = scene.chance, scene.firm.timeline.day(-52, -46)
    heads, nights = chance.randint(2, 6), chance.randint(2, 4)
    shared = (
        (chance.say("[Dinner|Lunch]"), "people", heads, figures["meal"]),
        ("Hotel", "nights", nights, figures["hotel"]),
    )
    proof = "receipt attached"
    items = [
        chance.say(SHARED_ITEM, what=what, number=count, unit=unit, amount=dollars(count * each), proof=proof)
        for what, unit, count, each in shared
    ]
    small = chance.say("[Taxi|Parking|Printing]")
    items.append(chance.say(ITEM, what=small, amount=dollars(figures["receipt"]), proof="no receipt"))
    items.append(
        chance.say(ITEM, what=chance.say("[Train|Flight]"), amount=dollars(chance.randint(60, 480)), proof=proof)
    )
    trip = chance.say(TRIP, day=submitted - DAY * figures["days"])
    return [trip, chance.say(SUBMITTED, day=submitted), *chance.shuffled(items)]
