"""Take away the access to a folder's files that the rules do not allow, and no other."""

from typing import Any

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.situations.paperwork import earlier, new_name
from soundstage_seeds.families.solving import asides, calendar, drive, sheets, slack
from soundstage_seeds.worlds.history.correspondence import outsider
from soundstage_seeds.worlds.history.work import COMMENT, trade_words
from soundstage_seeds.worlds.industries import vendor_name
from soundstage_seeds.worlds.model.google_drive import DATE, Item, Sheet
from soundstage_seeds.worlds.phrases import read_day

KIND, DRIVE = "policy", True

PROMPT = """
[Please audit|Audit wants a review of] who can open what is in my Google Drive folder "{folder}", [however deep it \
lies|subfolders included].

[Turn off every link that anyone can use|Nothing may be open to anyone with the link], and remove those who have left \
the firm (Slack has them as deactivated). [Someone from outside the firm|Anybody whose address is not at the firm] \
keeps access only if the spreadsheet "{register}" approves that address until today or later, and then [only as a \
viewer|with no more than viewer access].

[Change a role in place|Lower a role rather than removing the person first], and [leave all other access as it \
is|touch nobody else's access]. Sharing with the whole firm is fine.
"""

_PARTS = "Contracts", "Designs", "Research", "Plans", "Reviews"
_TITLE = "{Feature} [notes|outline|checklist|summary|questions]"
_LOOK_ALIKE = "-[mail|team|hq|corp|group].example"
_ROLES = "reader", "commenter", "writer"


def plant(scene: Scene) -> None:
    firm, chance, google_drive = scene.firm, scene.chance, scene.firm.google_drive
    top = google_drive.folder(None, new_name(scene, "{word} [workspace|data room|handover]"), firm.me)
    folders = [top]
    for name in chance.some(_PARTS, scene.by_level(0, 2, 5)):
        folders.append(google_drive.folder(chance.choice(folders), name, firm.me))
    files = [_document(scene, chance.choice(folders)) for _ in range(scene.about(3, 9, 22))]
    partners = [vendor_name(chance) for _ in range(3)]
    approvals: dict[str, list[object]] = {}
    scene.overrule(firm.heads["Operations"], f"the audit of {top}")
    plain = {"link": 2, "leaver": 2, "stranger": 2, "approved": 2, "colleague": 3}
    tricky = {"lapsed": 2, "too strong": 3, "on a folder": 1, "look-alike": 1, "firm": 1}
    for case in scene.cases(scene.about(5, 16, 40), plain, tricky):
        item, grantee = chance.choice(folders[1:] if case == "on a folder" else files), _grantee(scene, case, partners)
        is_outsider = case not in ("link", "leaver", "colleague", "firm")
        if grantee in item.roles or (is_outsider and any(grantee in it.roles for it in (*folders, *files))):
            continue
        is_crowd = case in ("link", "firm")
        role = "reader" if is_crowd or case == "approved" else chance.choice(_ROLES[case == "too strong" :])
        item.roles[grantee] = role
        if case in ("approved", "too strong", "lapsed"):
            until = firm.timeline.day(-35, -3) if case == "lapsed" else firm.timeline.day(5, 70)
            approvals[grantee] = [grantee, firm.heads["Operations"], until]
        if case not in ("approved", "colleague", "firm") and not (is_outsider and scene.leaves_out(grantee)):
            _expect(scene, item, grantee, is_lowered=case == "too strong")
    listed = Sheet(
        "Approvals", ("Address", "Approved by", "Until"), chance.shuffled(approvals.values()), {"Until": DATE}
    )
    register = google_drive.spreadsheet(None, f"{top} guest list", [listed], firm.me, earlier(scene))
    scene.ask(PROMPT, folder=top, register=register)


def _document(scene: Scene, folder: Item) -> Item:
    firm, title = scene.firm, scene.chance.say(_TITLE, **trade_words(scene.firm))
    text = scene.chance.say(COMMENT, person=scene.people(1)[0], **trade_words(firm))
    return firm.google_drive.document(folder, title, f"# {title}\n\n{text}", firm.me, earlier(scene))


def _grantee(scene: Scene, case: str, partners: list[str]) -> str:
    """An outsider's address is in no other task, so that an exception for it holds only in this one."""
    firm, chance = scene.firm, scene.chance
    if case == "look-alike":
        return chance.fresh(lambda: scene.people(1)[0].email.replace(".example", chance.say(_LOOK_ALIKE)))
    return {
        "link": "anyone",
        "firm": firm.domain,
        "colleague": scene.people(1)[0].email,
        "leaver": chance.choice(firm.leavers).email,
    }.get(case) or outsider(chance, chance.choice(partners)).email


def _expect(scene: Scene, item: Item, grantee: str, *, is_lowered: bool) -> None:
    where = {"file_id": item.id, "grantee": grantee}
    if is_lowered:
        scene.expect.changed("drive_permissions", where, {"role": "reader"})
    else:
        scene.expect.removed("drive_permissions", where)


def solve(ask: Ask) -> str:
    listed = sheets.tables(drive.named(ask["register"]))[0].rows
    approved = {it["Address"] for it in listed if read_day(it["Until"]) >= calendar.today()}
    for item in drive.below(drive.named(ask["folder"])):
        for permission in drive.permissions(item):
            path, address = f"files/{item['id']}/permissions/{permission['id']}", permission.get("emailAddress")
            if address in asides.left_out(ask) or _is_of_the_firm(permission):
                continue
            if address not in approved:
                drive.call("DELETE", path)
            elif permission["role"] != "reader":
                drive.call("PATCH", path, {"role": "reader"})
    return "done"


def _is_of_the_firm(permission: Any) -> bool:
    staff = (it.email for it in slack.users() if not (it.has_left or it.is_guest))
    return bool(permission["type"] == "domain" or permission.get("emailAddress") in staff)
