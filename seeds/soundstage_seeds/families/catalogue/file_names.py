"""Rename scanned papers by the firm's convention."""

from datetime import date

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.solving import asides, box
from soundstage_seeds.worlds.history.policies import Policy, adopt
from soundstage_seeds.worlds.industries import vendor_name
from soundstage_seeds.worlds.phrases import read_all, read_day, says

KIND = "policy"
NOVEL = True

POLICY = Policy(
    "File Naming Policy",
    "Operations",
    "A signed paper is named CODE_DATE_NUMBER and keeps its extension. The date is the day of the last signature, as "
    "YYYYMMDD. A paper that anyone has yet to sign keeps the name that it has.",
    {
        "letters": ("The code is the first {number} letters of the other party's name, in capitals.", (3, 4, 5, 6)),
        "digits": ("The number is the paper's own, with zeros in front to make {number} digits.", (5, 6, 7, 8)),
    },
)
PROMPT = """
The scans in Box under {folder} [still have the names that the scanner gave them|are badly named]. [Please rename \
them|Give them proper names]. {policy}

[If a comment corrects a scan, the comment is right|Comments on a file correct what the scan says].
"""
PARTY = "[Other party|Made with|Counterparty]: {party}"
NUMBERED = "[Paper number|Our number]: {number}"
MISREAD = "[The scan misreads the number|Wrong number in the scan], it [is|should be] {number}."
WE_SIGNED = "[Signed for us on|We signed on] {day}."
THEY_SIGNED = "[Signed for them on|They signed on] {day}."
SIGNED_LATE = "[Their signature came in after the scan|They have now signed], [dated|on] {day}."
PENDING = "[Their signature is still missing|Not yet signed by them]."


def plant(scene: Scene) -> None:
    firm, chance = scene.firm, scene.chance
    terms, folder = adopt(firm, POLICY), scene.folder("Operations/Scans/{word} office")

    scene.overrule(firm.heads["Operations"], "the renaming")
    for kind in scene.cases(scene.about(3, 15, 40), {"": 8, "pending": 1}, {"late": 2, "misread": 2}):
        party = vendor_name(chance)
        number = chance.randint(11, 9000)
        days = chance.some(firm.timeline.days(-118, -48), 2)
        theirs = chance.say(PENDING if kind in ("pending", "late") else THEY_SIGNED, day=days[1])
        lines = [
            chance.say(PARTY, party=party),
            chance.say(NUMBERED, number=number),
            chance.say(WE_SIGNED, day=days[0]),
            theirs,
        ]
        scan = scene.document(
            folder, f"scan_{chance.digits(6)}.md", lines, title=chance.say("[Agreement|Order|Licence]"), days_ago=47
        )
        if kind == "late":
            firm.drive.comment(scan, firm.heads["Operations"], SIGNED_LATE, day=days[1])
        elif kind == "misread":
            firm.drive.comment(
                scan,
                firm.heads["Operations"],
                MISREAD,
                number=(number := number + chance.choice((10, 300))),
            )
        if kind != "pending" and not scene.leaves_out(scan.name):
            scene.expect.changed("box_files", {"id": scan.id}, {"name": _name(terms, party, max(days), number)})
    scene.ask(PROMPT, folder=folder, policy=scene.allude(POLICY))


def solve(ask: Ask) -> str:
    terms = box.terms(POLICY)
    for scan in box.files(ask["folder"]):
        if says(f"{THEY_SIGNED}\n{SIGNED_LATE}", story := box.story(scan)) and scan["name"] not in asides.left_out(ask):
            day = max(read_day(it["day"]) for it in read_all(f"{WE_SIGNED}\n{THEY_SIGNED}\n{SIGNED_LATE}", story))
            name = _name(
                terms,
                read_all(PARTY, story)[0]["party"],
                day,
                int(read_all(f"{NUMBERED}\n{MISREAD}", story)[-1]["number"]),
            )
            box.call("PUT", f"files/{scan['id']}", {"name": name})
    return "done"


def _name(terms: dict[str, int], party: str, day: date, number: int) -> str:
    return f"{party[: terms['letters']].upper()}_{day:%Y%m%d}_{number:0{terms['digits']}}.md"
