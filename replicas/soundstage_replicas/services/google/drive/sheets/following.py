"""When cells move, all that refers to them follows: formulas, named ranges, merges and so on."""

from collections.abc import Callable
from functools import partial

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.google.drive.sheets import objects
from soundstage_replicas.services.google.drive.sheets.areas import END, Area, area_of
from soundstage_replicas.services.google.drive.sheets.formulas.references import rewritten
from soundstage_replicas.services.google.drive.sheets.grid import Cell, Sheet
from soundstage_replicas.services.google.drive.sheets.ranges import Range
from soundstage_replicas.services.google.drive.sheets.shapes import PLACES, mapped
from soundstage_replicas.services.google.drive.sheets.workbook import Workbook, grid_range

Move = Callable[[Area], Range | None]  # where an area of the sheet now is, or None if it is gone


def rewrite_formulas(book: Workbook, rewrite: Callable[[Sheet, str], str]) -> None:
    """`rewrite` is given each with its sheet. Nobody asked for these changes."""
    book.changed.is_reshaped = True
    with book.db.automatic():
        for sheet in book.sheets:
            old = {position: it.formula or "" for position, it in sheet.formulas().items()}
            book.work.read(5 * len(old))
            new = {position: rewrite(sheet, it) for position, it in sorted(old.items())}
            sheet.enter({position: Cell(formula=it) for position, it in new.items() if it != old[position]})


def follow(book: Workbook, sheet: Sheet, move: Move) -> None:
    def change(home: Sheet, title: str | None, area: Area) -> tuple[str | None, Area] | None:
        if (home if title is None else book.titled(title)) is not sheet:
            return title, area
        found = move(area)
        return found and (title if found.sheet is sheet else found.sheet.title, found.area)

    rewrite_formulas(book, lambda home, formula: rewritten(formula, partial(change, home)))
    with book.db.automatic():
        for record in book.db.find(objects.TABLE, file_id=book.file["id"]):
            if record["kind"] in objects.KINDS:
                book.work.read(3)
                _follow_object(book, record, sheet, move)


def _follow_object(book: Workbook, record: Row, sheet: Sheet, move: Move) -> None:
    def change(kind: str, fields: Json) -> Json | None:
        return _moved(kind, fields, move) if kind in PLACES and fields["sheetId"] == sheet.id else fields

    old = record["spec"]
    spec = mapped(objects.KINDS[record["kind"]].type, old, change)
    if spec == old:
        return
    if _has_lost_its_place(record["kind"], old, spec):
        book.db.delete(record)
    else:
        home = spec.get("range", spec).get("sheetId")
        book.db.update(record, spec=spec, sheet_key=record["sheet_key"] if home is None else book.sheet(home).key)


def _has_lost_its_place(kind: str, old: Json, spec: Json | None) -> bool:
    if spec is None or any(old.get(it) and not spec.get(it) for it in ("range", "ranges")):
        return True
    if "dimensionRange" in old.get("location", {}):
        return "dimensionRange" not in spec["location"]
    return kind == "merge" and area_of(spec).size == 1


def _moved(kind: str, place: Json, move: Move) -> Json | None:
    if kind == "GridRange":
        found = move(area_of(place))
        return found and grid_range(*found)
    if kind == "GridCoordinate":
        found = move(Area.at(place.get("rowIndex", 0), place.get("columnIndex", 0)))
        return place | {"rowIndex": found.area.top, "columnIndex": found.area.left} if found else place
    found = move(Area().with_span(place["dimension"], place.get("startIndex", 0), place.get("endIndex", END)))
    return found and place | dict(zip(("startIndex", "endIndex"), found.area.span(place["dimension"]), strict=True))
