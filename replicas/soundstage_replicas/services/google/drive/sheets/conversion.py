"""What Drive needs of Sheets: starting, converting, exporting and copying a spreadsheet."""

from math import isclose

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.google.common.errors import Lacking, bad_request
from soundstage_replicas.services.google.drive import EDITORS_HOST
from soundstage_replicas.services.google.drive.editor import Editor
from soundstage_replicas.services.google.drive.schema import Call
from soundstage_replicas.services.google.drive.sheets import objects
from soundstage_replicas.services.google.drive.sheets.areas import Area, area_of
from soundstage_replicas.services.google.drive.sheets.copying import copy_sheet, unused_title
from soundstage_replicas.services.google.drive.sheets.entering import put_cells, raw, settle
from soundstage_replicas.services.google.drive.sheets.grid import Cell, Sheet
from soundstage_replicas.services.google.drive.sheets.interchange import reading, writing
from soundstage_replicas.services.google.drive.sheets.interchange.model import CSV, TSV, Page, PageCell
from soundstage_replicas.services.google.drive.sheets.limits import MAX_FILLED_CELLS
from soundstage_replicas.services.google.drive.sheets.rendering import formatted, number_format
from soundstage_replicas.services.google.drive.sheets.requests.sheets import delete_sheet
from soundstage_replicas.services.google.drive.sheets.shapes import stored
from soundstage_replicas.services.google.drive.sheets.styles import Styles
from soundstage_replicas.services.google.drive.sheets.workbook import (
    DEFAULT_COLUMNS,
    DEFAULT_ROWS,
    Workbook,
    grid_range,
)

_ZONE_OF_UPLOADS = "America/Los_Angeles"


def _book(call: Call, file: Row) -> Workbook:
    return Workbook(call.db, file, call.now, call.ids)


def _start(call: Call, file: Row) -> None:
    _book(call, file).add_sheet("Sheet1", DEFAULT_ROWS, DEFAULT_COLUMNS, sheet_id=0)


def _load(call: Call, file: Row, data: bytes, media_type: str) -> None:
    """Its sheets are written over and not made anew, so that a diff shows only the cells that differ."""
    book = _book(call, file)
    try:
        pages = reading.read(data, media_type, book.today, MAX_FILLED_CELLS)
    except ValueError as error:
        raise bad_request(f"The file cannot be converted: {error}") from None
    targets = [book.titled(it.title) if it.title else book.sheets[0] for it in pages]
    spare = [it for it in book.sheets if it not in targets]
    sheets = [
        it or book.add_sheet(unused_title(book, page.title), DEFAULT_ROWS, DEFAULT_COLUMNS)
        for it, page in zip(targets, pages, strict=True)
    ]
    sheets[0].update(is_hidden=False)
    for it in spare:
        delete_sheet(book, {"sheetId": it.id})
    for position, (sheet, page) in enumerate(zip(sheets, pages, strict=True)):
        _fill(book, sheet, page)
        with call.db.automatic():
            sheet.update(position=position, title=sheet.title if page.title else _title_of(file))
    with call.db.automatic():
        book.record = call.db.update(book.record, time_zone=_ZONE_OF_UPLOADS)
    book.changed.is_reshaped = True
    settle(book)


def _title_of(file: Row) -> str:
    return str(file["name"][:100].strip() or "Sheet1")


def _fill(book: Workbook, sheet: Sheet, page: Page) -> None:
    cells = {
        at: Cell(formula=it.formula) if it.formula else raw("" if it.value is None else it.value)
        for at, it in page.cells.items()
    }
    old = sheet.cells()
    cells |= {at: it for at, it in old.items() if _is_rounded(it, cells.get(at))}
    put_cells(book, sheet, dict(sorted((dict.fromkeys(old) | cells).items())))
    styles = Styles(sheet, Area())
    inferred = {at: (it.result or {}).get("numberFormat") for at, it in old.items() if not styles.number_format(at)}
    styles.replace({at: style for at, it in page.cells.items() if (style := _style(it, inferred.get(at)))})
    for it in book.db.find(objects.TABLE, sheet_key=sheet.key):
        book.db.delete(it)
    for area in map(Area._make, page.merges):
        book.grow(sheet, area)
        objects.add(book, "merge", sheet, grid_range(sheet, area))
    frozen = {
        "frozen_rows": min(page.frozen_rows, len(sheet.rows) - 1),
        "frozen_columns": min(page.frozen_columns, len(sheet.columns) - 1),
    }
    sheet.update(is_hidden=page.is_hidden and sheet is not book.sheets[0], **frozen)


def _is_rounded(old: Cell, new: Cell | None) -> bool:
    """An XLSX file has 16 digits of a number, so one that is exported and uploaded again can differ in the 17th."""
    if old.formula or old.is_spilled or not (new and isinstance(old.value, float) and isinstance(new.value, float)):
        return False
    return isclose(old.value, new.value, rel_tol=1e-15)


def _style(cell: PageCell, inferred: Json | None) -> Json:
    """An export spells out the number format that a formula `inferred`, which need not be stored when it comes back."""
    own = {name: it for name, it in (cell.format or {}).items() if not (cell.formula and it == inferred)}
    style = {"userEnteredFormat": own and stored("CellFormat", own), "note": cell.note}
    return {name: it for name, it in style.items() if it}


def _export(call: Call, file: Row, media_type: str) -> bytes:
    if media_type not in writing.WRITTEN:
        raise Lacking(f"Exporting a spreadsheet as {media_type}")
    book = _book(call, file)
    sheets = _linked_sheet(call, book) or (book.sheets[:1] if media_type in (CSV, TSV) else book.sheets)
    return writing.write([_page(book, it) for it in sheets], media_type)


def _linked_sheet(call: Call, book: Workbook) -> list[Sheet]:
    """An export link may name one, which Drive's API cannot."""
    gid = dict(call.request.query).get("gid") if call.request.target.hostname == EDITORS_HOST else None
    named = [it for it in book.sheets if str(it.id) == gid]
    if gid and not named:
        raise bad_request(f"No grid with id: {gid[:100]}")
    return named


def _page(book: Workbook, sheet: Sheet) -> Page:
    record, styles = sheet.record, Styles(sheet, Area())
    page = Page(sheet.title, {}, record["frozen_rows"], record["frozen_columns"], record["is_hidden"])
    page.merges = [area_of(it["spec"]) for it in book.objects("merge", sheet)]
    cells = sheet.cells()
    for position in sorted({*cells, *styles.own(sheet.area)}):
        cell, style = cells.get(position, Cell()), styles.at(position)
        look = style.get("userEnteredFormat", {}) | ({"numberFormat": it} if (it := number_format(cell, style)) else {})
        page.cells[position] = PageCell(
            cell.value, cell.formula, formatted(cell, style, book.record["locale"]), look, style.get("note")
        )
    book.work.read(max((row for row, _ in cells), default=0) * max((column for _, column in cells), default=0) // 10)
    return page


def _copy(call: Call, source: Row, target: Row) -> None:
    old, new = _book(call, source), _book(call, target)
    new.record = call.db.update(new.record, **{it: old.record[it] for it in ("locale", "time_zone", "settings")})
    for sheet in old.sheets:
        copy_sheet(old, sheet, new, sheet.title, sheet.id).update(is_hidden=sheet.record["is_hidden"])
    for it in (*old.objects("namedRange"), *old.objects("protectedRange")):
        objects.add(new, it["kind"], new.sheet(it["spec"]["range"]["sheetId"]), it["spec"])
    settle(new)


EDITOR = Editor(start=_start, imports=reading.IMPORTS, load=_load, exports=writing.EXPORTS, export=_export, copy=_copy)
