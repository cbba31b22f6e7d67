"""Keep only each person's latest booking in a sheet, and sort what is left."""

from datetime import date
from typing import NamedTuple

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.situations.paperwork import new_name, new_spreadsheet
from soundstage_seeds.families.solving import asides, drive, sheets
from soundstage_seeds.worlds.history.correspondence import outsider
from soundstage_seeds.worlds.industries import vendor_name
from soundstage_seeds.worlds.model.google_drive import DATE, Item, Sheet

KIND, DRIVE = "repair", True

PROMPT = """
[Some people have booked more than once|There are repeat bookings] in my Google spreadsheet "{file}". [Keep \
only|Delete all but] the latest booking of each e-mail address, [however it is capitalised|in capitals or not].

Then sort the rows by ticket, [lowest first|in ascending order], with no [gaps|blank rows] between them. [Don't edit \
the bookings that stay|Leave the values in the other rows as they are].
"""


class _Booking(NamedTuple):
    ticket: str
    name: str
    email: str
    day: date
    seats: int


def plant(scene: Scene) -> None:
    chance, name = scene.chance, new_name(scene, "{word} [webinar|workshop|user day] bookings")
    firms = [vendor_name(chance) for _ in range(4)]
    guests = list(dict.fromkeys(outsider(chance, chance.choice(firms)) for _ in range(scene.about(6, 30, 110))))
    scene.overrule(scene.people(1)[0], f"the deletions from the {name}")
    bookings, kept = [], []
    cases = scene.cases(len(guests), {"twice": 3, "once": 12}, {"capitals": 2, "thrice": 1, "namesake": 1})
    for guest, case in zip(guests, cases, strict=True):
        count = {"once": 1, "thrice": 3}.get(case, 2)
        days = sorted(chance.some(scene.firm.timeline.days(-118, -41), count))
        other = {"capitals": guest.email.title(), "namesake": guest.email.replace("@", "2@")}.get(case, guest.email)
        emails = chance.shuffled([guest.email, other, guest.email][:count])
        own = [
            _Booking(scene.reference("TK"), guest.name, email, day, chance.randint(1, 6))
            for email, day in zip(emails, days, strict=True)
        ]
        bookings += own
        kept += [it for it in own if it is own[-1] or case == "namesake" or scene.leaves_out(it.ticket)]
    rows: list[list[object]] = [[*it] for it in chance.shuffled(bookings)]
    listed = Sheet("Bookings", ("Ticket", "Name", "Email", "Booked", "Seats"), rows, {"Booked": DATE})
    total = Sheet("Total", ("Figure", "Count"), [["Bookings", "=COUNT(Bookings!D:D)"], ["Seats", "=SUM(Bookings!E:E)"]])
    _expect(scene, new_spreadsheet(scene, name, listed, total), sorted(kept))
    scene.ask(PROMPT, file=name)


def _expect(scene: Scene, file: Item, kept: list[_Booking]) -> None:
    """Any row may move, so the sheet is graded as a whole. The totals show that no date or number became text."""
    listed, total = file.sheets
    totals = ("Bookings", len(kept)), ("Seats", sum(it.seats for it in kept))
    rows = [[listed.title], listed.headers, *kept, [total.title], total.headers, *totals]
    lines = ["\t".join(map(str, it)) for it in rows]
    scene.expect.changed("drive_files", {"id": file.id}, {"text": "\n".join(lines)})
    where, cells = {"file_id": file.id}, (len(listed.rows) + 1) * len(listed.headers)
    in_place = {"row_number": {"lte": len(listed.rows) + 1}, "sheet": listed.title}
    for diff_type in "added", "changed", "removed":
        scene.expect.allow(diff_type, "drive_cells", where | in_place, cells)
    scene.expect.changed("drive_sheets", where, {"order": {"exists": True}}, expected_count={"min": 0, "max": 1})


def solve(ask: Ask) -> str:
    table = sheets.tables(drive.named(ask["file"]))[0]
    latest = {it["Email"].lower(): it for it in sorted(table.rows, key=lambda it: it["Booked"])}
    kept = [it for it in table.rows if it is latest[it["Email"].lower()] or it["Ticket"] in asides.left_out(ask)]
    sheets.keep_sorted(table, kept, "Ticket")
    return "done"
