"""Requests that set what cells hold, and how they look."""

from collections.abc import Mapping, Sequence

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.common.errors import invalid_argument
from soundstage_replicas.services.google.common.field_masks import FieldPath
from soundstage_replicas.services.google.common.messages import refuse_others, updated
from soundstage_replicas.services.google.drive.sheets import ranges
from soundstage_replicas.services.google.drive.sheets.areas import Area, Position
from soundstage_replicas.services.google.drive.sheets.entering import bounds, put_cells, raw
from soundstage_replicas.services.google.drive.sheets.formulas.references import shifted
from soundstage_replicas.services.google.drive.sheets.grid import Cell, Sheet
from soundstage_replicas.services.google.drive.sheets.objects import check_editable
from soundstage_replicas.services.google.drive.sheets.requests.registry import editable, request
from soundstage_replicas.services.google.drive.sheets.shapes import TYPES, masked, stored
from soundstage_replicas.services.google.drive.sheets.styles import FIELDS, Styles
from soundstage_replicas.services.google.drive.sheets.workbook import Workbook

_VALUE = "userEnteredValue"
_READ_ONLY = "effectiveValue", "formattedValue", "effectiveFormat", "hyperlink"
_SIDES = "top", "bottom", "left", "right"


@request("updateCells")
def update_cells(book: Workbook, body: Json) -> None:
    paths = TYPES.mask("CellData", body.get("fields"))
    if "range" not in body:
        sheet, corner = ranges.cell_at(book, body.get("start"))
        _update(book, sheet, _within(body, sheet.area._replace(top=corner.top, left=corner.left)), paths)
        return
    sheet, area = editable(book, body["range"])
    given = _within(body, area)
    # The rest of the range is cleared.
    if _is_styled(paths) and area.size > len(given):
        styles = Styles(sheet, area)
        styles.put({it: _restyled(style, {}, paths) for it, style in styles.within(area).items() if it not in given})
    _update(book, sheet, dict(sorted(({it: {} for it in sheet.cells(area)} | given).items())), paths)


@request("appendCells")
def append_cells(book: Workbook, body: Json) -> None:
    refuse_others(body, ("sheetId", "rows", "fields"), "appendCells")
    sheet, paths = book.sheet(body.get("sheetId", 0)), TYPES.mask("CellData", body.get("fields"))
    below = max(sheet.cells(), default=(-1, 0))[0] + 1
    _update(book, sheet, _by_position(body, Area.at(below, 0)), paths)


@request("repeatCell")
def repeat_cell(book: Workbook, body: Json) -> None:
    paths, (sheet, area) = TYPES.mask("CellData", body.get("fields")), editable(book, body.get("range"))
    data = body.get("cell", {})
    _check_data(data, paths)
    if _is_valued(paths) and (cell := _cell(data)):
        book.work.expect(writes=area.size)
        put_cells(book, sheet, {it: _repeated(cell, it[0] - area.top, it[1] - area.left) for it in area.positions()})
    elif _is_valued(paths):
        sheet.enter(dict.fromkeys(sorted(sheet.cells(area))))
    if _is_styled(paths):
        Styles(sheet, area).change(area, lambda style: _restyled(style, data, paths))


@request("setDataValidation")
def set_data_validation(book: Workbook, body: Json) -> None:
    sheet, area = editable(book, body.get("range"))
    data = {"dataValidation": body.get("rule")} if "rule" in body else {}
    _check_data(data, paths := [("dataValidation",)])
    Styles(sheet, area).change(area, lambda style: updated(style, data, paths))


@request("updateBorders")
def update_borders(book: Workbook, body: Json) -> None:
    sheet, area = editable(book, body.get("range"))
    inner = {"innerHorizontal": ("top", "bottom"), "innerVertical": ("left", "right")}
    edges = {
        "top": area._replace(bottom=area.top + 1),
        "bottom": area._replace(top=area.bottom - 1),
        "left": area._replace(right=area.left + 1),
        "right": area._replace(left=area.right - 1),
    }
    for name, sides in inner.items():
        for side in sides if name in body else ():
            rest = area._replace(**{side: getattr(area, side) + (1 if side in ("top", "left") else -1)})
            _set_border(sheet, rest, side, body[name])
    for side in (it for it in _SIDES if it in body and area.size):
        _set_border(sheet, edges[side], side, body[side])


def _set_border(sheet: Sheet, area: Area, side: str, border: Json) -> None:
    width = {"SOLID_MEDIUM": 2, "SOLID_THICK": 3, "DOUBLE": 3}.get(border.get("style", ""), 1)
    drawn = stored("Border", {"color": {}, **border, "width": width})
    data = {"userEnteredFormat": {"borders": {side: drawn}}} if border.get("style", "NONE") != "NONE" else {}
    Styles(sheet, area).change(area, lambda style: updated(style, data, [("userEnteredFormat", "borders", side)]))


def _by_position(body: Json, start: Area) -> dict[Position, Json]:
    rows = enumerate(body.get("rows", ()), start.top)
    return {(row, column): it for row, line in rows for column, it in enumerate(line.get("values", ()), start.left)}


def _within(body: Json, area: Area) -> dict[Position, Json]:
    """Unlike a write of values, this one never makes the grid grow."""
    given = _by_position(body, area)
    for row, column in (it for it in given if not area.has(it)):
        noun, at, end = ("row", row, area.bottom) if row >= area.bottom else ("column", column, area.right)
        raise invalid_argument(f"Attempting to write {noun}: {at}, beyond the last requested {noun} of: {end - 1}")
    return given


def _update(book: Workbook, sheet: Sheet, given: Mapping[Position, Json], paths: Sequence[FieldPath]) -> None:
    if not given:
        return
    book.work.expect(writes=len(given))
    area = bounds(given)
    check_editable(book, sheet, area)
    book.grow(sheet, area)
    for data in given.values():
        _check_data(data, paths)
    if _is_valued(paths):
        put_cells(book, sheet, {position: _cell(it) for position, it in given.items()})
    if _is_styled(paths):
        book.work.read(5 * len(given))
        styles = Styles(sheet, area)
        styles.put({position: _restyled(styles.at(position), it, paths) for position, it in given.items()})


def _is_valued(paths: Sequence[FieldPath]) -> bool:
    return any(it[0] == _VALUE for it in paths)


def _is_styled(paths: Sequence[FieldPath]) -> bool:
    return any(it[0] in FIELDS for it in paths)


def _check_data(data: Json, paths: Sequence[FieldPath]) -> None:
    written = {name: data[name] for name, *_ in paths if name in data}
    refuse_others(written, (_VALUE, *FIELDS, *_READ_ONLY), "CellData")
    if "dataValidation" in written and "type" not in written["dataValidation"].get("condition", {}):
        raise invalid_argument("A condition with a type is required.")


def _restyled(style: Json, data: Json, paths: Sequence[FieldPath]) -> Json:
    new = masked("CellData", style, {name: it for name, it in data.items() if name in FIELDS}, paths)
    return {name: it for name, it in new.items() if it}


def _cell(data: Json) -> Cell | None:
    given = data.get(_VALUE, {})
    if len(given) > 1:
        raise invalid_argument(f"oneof field 'value' is already set. Cannot set '{list(given)[1]}'")
    if "errorValue" in given:
        raise invalid_argument("An error value cannot be written.")
    if (formula := given.get("formulaValue", "")).startswith("=") and formula != "=":
        return Cell(formula=formula)
    return raw(next(iter(given.values()), ""))


def _repeated(cell: Cell, down: int, across: int) -> Cell:
    return Cell(formula=shifted(cell.formula, down, across)) if cell.formula else cell
