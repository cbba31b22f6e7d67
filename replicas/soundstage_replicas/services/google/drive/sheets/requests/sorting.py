"""Requests that put rows in another order, or take some out."""

import random
from collections.abc import Sequence

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.common.errors import invalid_argument
from soundstage_replicas.services.google.common.messages import refuse_others
from soundstage_replicas.services.google.drive.sheets import ranges
from soundstage_replicas.services.google.drive.sheets.areas import COLUMNS, Area, area_of, column_name
from soundstage_replicas.services.google.drive.sheets.entering import settle
from soundstage_replicas.services.google.drive.sheets.grid import Cell
from soundstage_replicas.services.google.drive.sheets.ranges import Range
from soundstage_replicas.services.google.drive.sheets.requests.registry import editable, request
from soundstage_replicas.services.google.drive.sheets.reshaping import note_order, reorder
from soundstage_replicas.services.google.drive.sheets.workbook import Workbook


@request("sortRange")
def sort_range(book: Workbook, body: Json) -> None:
    sort(book, editable(book, body.get("range")), body.get("sortSpecs", []))


@request("randomizeRange")
def randomize_range(book: Workbook, body: Json) -> None:
    where = _to_its_last_row(book, editable(book, body.get("range")))
    rows = range(where.area.top, where.area.bottom)
    _reorder(where, random.Random(book.new_id()).sample(rows, len(rows)), "rows shuffled")


@request("deleteDuplicates")
def delete_duplicates(book: Workbook, body: Json) -> Json:
    where = _to_its_last_row(book, editable(book, body.get("range")))
    (sheet, area), bands = where, [ranges.band(book, it) for it in body.get("comparisonColumns", ())]
    if any(it.dimension != COLUMNS or not area.left <= it.start <= it.end <= area.right for it in bands):
        raise invalid_argument("The columns to compare must be within the range.")
    columns = [column for it in bands for column in range(it.start, it.end)] or range(area.left, area.right)
    book.work.read(area.height * len(columns))
    keys = {position: _duplicate_key(it) for position, it in sheet.cells(area).items()}
    firsts: dict[tuple[object, ...], int] = {}
    for row in range(area.top, area.bottom):
        firsts.setdefault(tuple(keys.get((row, it), "") for it in columns), row)
    repeated = set(range(area.top, area.bottom)).difference(firsts.values())
    if not repeated:
        return {}
    sheet.enter(dict.fromkeys(sorted(it for it in keys if it[0] in repeated)))
    reorder(sheet, area, [*firsts.values(), *sorted(repeated)])
    return {"duplicatesRemovedCount": len(repeated)}


def _duplicate_key(cell: Cell) -> object:
    """Neither case nor a format makes two values differ."""
    return cell.value if type(cell.value) in (int, float) else "" if cell.value is None else str(cell.value).casefold()


def sort(book: Workbook, where: Range, specs: Sequence[Json]) -> None:
    """Blank cells come last in either direction."""
    if not specs:
        raise invalid_argument("At least one sort spec is required.")
    for spec in specs:
        refuse_others(spec, ("dimensionIndex", "sortOrder"), "sortSpecs")
        if spec.get("sortOrder") not in ("ASCENDING", "DESCENDING"):
            raise invalid_argument("No sort order specified.")
        if not where.area.left <= spec.get("dimensionIndex", 0) < where.area.right:
            raise invalid_argument("The column to sort by must be within the range.")
    where = _to_its_last_row(book, where)
    rows = list(range(where.area.top, where.area.bottom))
    for spec in reversed(specs):
        book.work.read(len(rows))
        column = where.area.with_span(COLUMNS, at := spec.get("dimensionIndex", 0), at + 1)
        keys = {row: _sort_key(it) for (row, _), it in where.sheet.cells(column).items()}
        filled = sorted(
            (it for it in rows if it in keys), key=keys.__getitem__, reverse=spec["sortOrder"] == "DESCENDING"
        )
        rows = [*filled, *(it for it in rows if it not in keys)]
    by = ", ".join(f"{column_name(it.get('dimensionIndex', 0))} {it['sortOrder'].lower()}" for it in specs[:5])
    _reorder(where, rows, f"sorted by {by}")


def _sort_key(cell: Cell) -> tuple[int, float, str]:
    """Numbers, then text, then truth values, then errors."""
    if cell.result and "error" in cell.result:
        return 3, 0, ""
    if isinstance(cell.value, int | float):
        return 2 * isinstance(cell.value, bool), cell.value, ""
    return 1, 0, str(cell.value).casefold()


def _to_its_last_row(book: Workbook, where: Range) -> Range:
    if any(
        area_of(it["spec"]).overlaps(where.area) and area_of(it["spec"]).height > 1
        for it in book.objects("merge", where.sheet)
    ):
        raise invalid_argument("You can't sort a range containing vertical merges.")
    settle(book)
    last = max(where.sheet.cells(where.area), default=(where.area.top - 1, 0))[0]
    book.work.read(3 * (last - where.area.top + 1))
    return Range(where.sheet, Area(where.area.top, where.area.left, last + 1, where.area.right))


def _reorder(where: Range, rows: list[int], how: str) -> None:
    if rows != sorted(rows):
        reorder(*where, rows)
        note_order(where.sheet, how)
