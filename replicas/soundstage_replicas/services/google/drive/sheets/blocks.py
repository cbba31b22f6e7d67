"""Copying and moving blocks of cells."""

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.drive.sheets.areas import Area, Position
from soundstage_replicas.services.google.drive.sheets.entering import put_cells, settle
from soundstage_replicas.services.google.drive.sheets.following import follow
from soundstage_replicas.services.google.drive.sheets.formulas.references import shifted
from soundstage_replicas.services.google.drive.sheets.grid import Cell
from soundstage_replicas.services.google.drive.sheets.objects import check_editable
from soundstage_replicas.services.google.drive.sheets.ranges import Range
from soundstage_replicas.services.google.drive.sheets.styles import FIELDS, Styles
from soundstage_replicas.services.google.drive.sheets.workbook import Workbook

NORMAL = "PASTE_NORMAL"
_WITH_VALUES = NORMAL, "PASTE_NO_BORDERS", "PASTE_FORMULA", "PASTE_VALUES"
_OF_STYLE = {
    NORMAL: FIELDS,
    "PASTE_NO_BORDERS": FIELDS,
    "PASTE_FORMAT": ("userEnteredFormat",),
    "PASTE_DATA_VALIDATION": ("dataValidation",),
}


def paste(book: Workbook, source: Range, target: Range, kind: str, *, is_transposed: bool = False) -> None:
    """Fill the target with the source, again and again. `kind` is a PasteType."""
    book.work.expect(target.area.size * 3)
    check_editable(book, *target)
    book.grow(*target)
    settle(book)
    origins = {it: _origin(it, source.area, target.area, is_transposed) for it in target.area.positions()}
    book.work.read(3 * len(origins))
    cells, styles = source.sheet.cells(source.area), Styles(*source).within(source.area)
    if kind in _WITH_VALUES:
        pasted = {it: _pasted(cells[origin], origin, it, kind) for it, origin in origins.items() if origin in cells}
        put_cells(book, target.sheet, dict.fromkeys(sorted(target.sheet.cells(target.area))) | pasted)
    if kind in _OF_STYLE:
        own = Styles(*target)
        own.put({it: _restyled(own.at(it), styles.get(origin, {}), kind) for it, origin in origins.items()})


def move_block(book: Workbook, source: Range, corner: Range) -> None:
    """With its formulas as they are written. What refers to cells inside it follows them."""
    by = corner.area.top - source.area.top, corner.area.left - source.area.left
    target = Range(corner.sheet, source.area.moved(*by))
    check_editable(book, *target)
    book.grow(*target)
    follow(
        book,
        source.sheet,
        lambda it: Range(target.sheet, it.moved(*by)) if source.area.covers(it) else Range(source.sheet, it),
    )
    cells, styles = source.sheet.cells(source.area), Styles(*source).within(source.area)
    moved = {(row + by[0], column + by[1]): it for (row, column), it in cells.items()}
    restyled = {(row + by[0], column + by[1]): it for (row, column), it in styles.items()}
    cleared: dict[Position, Cell | None] = dict.fromkeys(sorted(cells))
    if source.sheet is not target.sheet:
        source.sheet.enter(cleared)
        cleared = {}
    put_cells(
        book, target.sheet, dict(sorted((cleared | dict.fromkeys(target.sheet.cells(target.area)) | moved).items()))
    )
    Styles(*source).put({it: {} for it in styles})
    own = Styles(*target)
    own.put({it: {} for it in own.within(target.area)} | restyled)


def _origin(position: Position, source: Area, target: Area, is_transposed: bool) -> Position:
    down, across = (position[0] - target.top, position[1] - target.left)[:: -1 if is_transposed else 1]
    return source.top + down % source.height, source.left + across % source.width


def _pasted(cell: Cell, origin: Position, position: Position, kind: str) -> Cell | None:
    if kind == "PASTE_VALUES":
        return None if cell.value in (None, "") else Cell(cell.value)
    if cell.formula:
        return Cell(formula=shifted(cell.formula, position[0] - origin[0], position[1] - origin[1]))
    return cell.entered


def _restyled(own: Json, pasted: Json, kind: str) -> Json:
    style = {name: it for name in FIELDS if (it := (pasted if name in _OF_STYLE[kind] else own).get(name))}
    if kind == "PASTE_NO_BORDERS":
        rest = {name: it for name, it in style.pop("userEnteredFormat", {}).items() if name != "borders"}
        rest |= {name: it for name, it in own.get("userEnteredFormat", {}).items() if name == "borders"}
        style |= {"userEnteredFormat": rest} if rest else {}
    return style
