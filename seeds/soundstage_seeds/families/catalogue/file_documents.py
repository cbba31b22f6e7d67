"""Move each document of a tray into the folder that its text calls for."""

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.situations.inbox import correspondents
from soundstage_seeds.families.situations.paperwork import earlier, new_name, usual_place
from soundstage_seeds.families.solving import asides, drive
from soundstage_seeds.worlds.phrases import read_all

KIND, NOVEL, DRIVE = "policy", True, True

PROMPT = """
[Please file|Please put away] the documents that are in {tray}, inside the Google Drive folder "{folder}". [Each \
customer has a folder there|Beside it is a folder for each customer], with one for each kind of paper.

[Go by what a document says, not by its name|Names can mislead, so go by the text], unless a comment on it corrects \
that. [Drafts stay where they are|Leave drafts in the tray]. [Move them, and change nothing else|Don't copy, rename or \
edit anything].
"""
TRAY = "To file"
PAPERS = {
    "Quotes": "[This is our quote for|We are pleased to quote the prices below to] {customer}.",
    "Minutes": "[These are the minutes of our meeting with|This is a record of our call with] {customer}.",
    "Complaints": "[This complaint came in from|We have had a formal complaint from] {customer}.",
}
DRAFT = "[This is a draft|Draft only], [and nobody has checked it|so don't rely on it]."
CORRECTED = "[Wrong name in the text|The text has the wrong customer], [this one is about|it belongs to] {customer}."
FINAL = "[No longer a draft|Ignore the line about a draft], [this is final|I've signed it off]."

_ASIDE = "[We did something similar for|Compare last year's papers of|The same people look after] {customer}."


def plant(scene: Scene) -> None:
    firm, chance, google_drive = scene.firm, scene.chance, scene.firm.google_drive
    top = google_drive.folder(usual_place(scene), new_name(scene, "{word} [account|customer] papers"), firm.me)
    tray, customers = google_drive.folder(top, TRAY, firm.me), correspondents(scene)[: scene.by_level(2, 4, 6)]
    homes = {it: google_drive.folder(top, it.name, firm.me) for it in customers}
    places = {(it, kind): google_drive.folder(home, kind, firm.me) for it, home in homes.items() for kind in PAPERS}
    scene.overrule(firm.heads["Sales"], f"the filing of {top}")
    tricky = {"misnamed": 3, "corrected": 2, "final": 1}
    for case in scene.cases(scene.about(4, 14, 34), {"plain": 5, "draft": 1}, tricky):
        (customer, other), kind, code = chance.some(customers, 2), chance.choice(list(PAPERS)), scene.reference("DOC")
        lines = [chance.say(PAPERS[kind], customer=other if case == "corrected" else customer)]
        lines += [chance.say(DRAFT)] * (case in ("draft", "final"))
        lines += [chance.say(_ASIDE, customer=other)] * (case != "corrected" and chance.maybe(0.4))
        name = f"{code} {other if case == 'misnamed' else chance.say('[scan|from mail|untitled|notes]')}"
        paper = google_drive.document(tray, name, "\n\n".join([f"# {code}", *lines]), firm.me, earlier(scene))
        if phrases := {"corrected": CORRECTED, "final": FINAL}.get(case):
            google_drive.comment(paper, customer.owner, chance.say(phrases, customer=customer))
        if case != "draft" and not scene.leaves_out(code):
            scene.expect.changed("drive_files", {"id": paper.id}, {"parent_id": places[customer, kind].id})
    scene.ask(PROMPT, tray=f'"{TRAY}"', folder=top)


def solve(ask: Ask) -> str:
    folders = {it["name"]: it for it in drive.children(drive.named(ask["folder"]))}
    for paper in drive.children(folders[TRAY]):
        text, comments = drive.text(paper), "\n".join(it["content"] for it in drive.comments(paper))
        if (read_all(DRAFT, text) and not read_all(FINAL, comments)) or paper["name"].split()[0] in asides.left_out(
            ask
        ):
            continue
        kind = next(kind for kind, phrases in PAPERS.items() if read_all(phrases, text))
        customer = [*read_all(PAPERS[kind], text), *read_all(CORRECTED, comments)][-1]["customer"]
        drive.move(paper, next(it for it in drive.children(folders[customer]) if it["name"] == kind))
    return "done"
