"""Writing values into cells, as they are or as if they were typed."""

import math
import re
from collections.abc import Collection, Mapping
from typing import Any

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.common.errors import invalid_argument
from soundstage_replicas.services.google.common.messages import updated
from soundstage_replicas.services.google.drive.sheets.areas import Area, Position
from soundstage_replicas.services.google.drive.sheets.formats import DATE_TYPES
from soundstage_replicas.services.google.drive.sheets.formats.entry import parse_entry
from soundstage_replicas.services.google.drive.sheets.formats.locales import LOCALES, check_locale
from soundstage_replicas.services.google.drive.sheets.formulas.recalculation import recalculate
from soundstage_replicas.services.google.drive.sheets.grid import Cell, Sheet
from soundstage_replicas.services.google.drive.sheets.limits import MAX_FILLED_CELLS
from soundstage_replicas.services.google.drive.sheets.moved_rows import follow_rows
from soundstage_replicas.services.google.drive.sheets.objects import check_editable
from soundstage_replicas.services.google.drive.sheets.styles import Styles
from soundstage_replicas.services.google.drive.sheets.workbook import Workbook

_SAME_IN_EACH_LOCALE = re.compile(r"-?[0-9]+|\D*|['@].*|[^\W\d].*", re.DOTALL)  # if it is no date or truth value here


def settle(book: Workbook) -> None:
    """Recalculate what has changed so far."""
    changed = book.changed
    if changed.cells or changed.is_reshaped:
        check_room(book, 0)
        if (locale := book.record["locale"]) not in LOCALES and any(it.formulas() for it in book.sheets):
            check_locale(locale, "A formula")
        recalculate(book)
    if changed.filled:
        check_room(book, 0)
        book.record = book.db.update(book.record, filled=book.record["filled"] + changed.filled)
    changed.cells, changed.is_reshaped, changed.filled = {}, False, 0


def check_room(book: Workbook, more: int) -> None:
    if book.record["filled"] + book.changed.filled + more > MAX_FILLED_CELLS:
        raise invalid_argument(f"A spreadsheet can have at most {MAX_FILLED_CELLS} cells that are not blank.")


def bounds(positions: Mapping[Position, object]) -> Area:
    rows, columns = zip(*positions, strict=True)
    return Area(min(rows), min(columns), max(rows) + 1, max(columns) + 1)


def raw(value: Any) -> Cell | None:
    if isinstance(value, int | float) and not isinstance(value, bool):
        if not abs(value) <= 1.797e308 or math.isnan(value):
            raise invalid_argument("A number must be finite.")
        value = int(value) if abs(value) < 2**53 and value == int(value) else float(value)
    return None if value == "" else Cell(value)


def put_cells(book: Workbook, sheet: Sheet, cells: Mapping[Position, Cell | None]) -> None:
    """The grid grows to hold them."""
    if not cells:
        return
    area = bounds(cells)
    check_editable(book, sheet, area)
    book.grow(sheet, area)
    if len(cells) > 1000:  # so that a large write is refused before it is made
        check_room(book, sum(map(bool, cells.values())) - len(sheet.cells(area)))
    sheet.enter(follow_rows(sheet, area, cells))
    _drop_runs(sheet, area, cells.keys())


def _drop_runs(sheet: Sheet, area: Area, written: Collection[Position]) -> None:
    """The formats of parts of a text go with that text."""
    styles = Styles(sheet, area)
    with_runs = {it: style for it in styles.own(area) if it in written and "textFormatRuns" in (style := styles.at(it))}
    with sheet.db.automatic():
        styles.put({it: updated(style, {}, [("textFormatRuns",)]) for it, style in with_runs.items()})


def put_values(book: Workbook, sheet: Sheet, values: Mapping[Position, Any], *, is_typed: bool) -> None:
    book.work.expect(writes=len(values))
    if not (is_typed and values):
        put_cells(book, sheet, {position: raw(it) for position, it in values.items()})
        return
    book.grow(sheet, area := bounds(values))
    styles, cells, implied = Styles(sheet, area), {}, {}
    today, locale = book.today, book.record["locale"]
    for position, value in values.items():
        current = styles.number_format(position) or {}
        if not isinstance(value, str) or not value or current.get("type") == "TEXT":
            cells[position] = raw(value)
            continue
        entry = parse_entry(value, today, locale)
        if entry.number_format or isinstance(entry.value, bool) or not _SAME_IN_EACH_LOCALE.fullmatch(value):
            check_locale(locale, "Typing a number, a date or a truth value")
        cells[position] = Cell(formula=entry.formula) if entry.formula else raw(entry.value)
        if entry.number_format and _replaces(entry.number_format, current):
            implied[position] = entry.number_format
    put_cells(book, sheet, cells)
    if implied:
        with book.db.automatic():
            styles = Styles(sheet, area)
            styles.put({position: _with_number_format(styles.at(position), it) for position, it in implied.items()})


def _replaces(implied: Json, current: Json) -> bool:
    """A date that is typed into a cell for dates is shown as that cell says, and likewise a number."""
    if not current or (implied["type"] in DATE_TYPES) != (current.get("type") in DATE_TYPES):
        return True
    return {implied["type"], current.get("type")} == {"PERCENT", "CURRENCY"}


def _with_number_format(style: Json, number_format: Json) -> Json:
    return style | {"userEnteredFormat": style.get("userEnteredFormat", {}) | {"numberFormat": number_format}}
