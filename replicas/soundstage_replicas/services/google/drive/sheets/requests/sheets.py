"""Requests about whole sheets, and about the spreadsheet."""

import re
from functools import cache
from itertools import count
from zoneinfo import available_timezones

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.common.errors import Lacking, invalid_argument
from soundstage_replicas.services.google.common.messages import refuse_others
from soundstage_replicas.services.google.drive.sheets import reshaping, views
from soundstage_replicas.services.google.drive.sheets.areas import COLUMNS, ROWS, Area
from soundstage_replicas.services.google.drive.sheets.copying import copy_sheet, unused_title
from soundstage_replicas.services.google.drive.sheets.following import follow, rewrite_formulas
from soundstage_replicas.services.google.drive.sheets.formulas.references import rewritten
from soundstage_replicas.services.google.drive.sheets.grid import Sheet
from soundstage_replicas.services.google.drive.sheets.objects import check_editable
from soundstage_replicas.services.google.drive.sheets.ranges import Band
from soundstage_replicas.services.google.drive.sheets.requests.registry import needed, request
from soundstage_replicas.services.google.drive.sheets.shapes import TYPES, masked, public, stored
from soundstage_replicas.services.google.drive.sheets.workbook import DEFAULT_COLUMNS, DEFAULT_ROWS, Workbook

_SETTINGS = "tabColor", "tabColorStyle", "rightToLeft"
_GRID_SETTINGS = "hideGridlines", "rowGroupControlAfter", "columnGroupControlAfter"

_time_zones = cache(available_timezones)


@request("addSheet")
def add_sheet(book: Workbook, body: Json) -> Json:
    given = body.get("properties", {})
    if given.get("sheetType") in ("OBJECT", "DATA_SOURCE"):
        raise Lacking(f"A sheet of the type {given['sheetType']}")
    if given.get("sheetId", 0) < 0:
        raise invalid_argument("The sheet ID must be non-negative.")
    title = given.get("title") or next(it for n in count(len(book.sheets) + 1) if not book.titled(it := f"Sheet{n}"))
    grid = given.get("gridProperties", {})
    size = {"rowCount": grid.get("rowCount") or DEFAULT_ROWS, "columnCount": grid.get("columnCount") or DEFAULT_COLUMNS}
    _check_size(size)
    sheet = book.add_sheet(title, size["rowCount"], size["columnCount"], given.get("sheetId"))
    _set_properties(book, sheet, stored("SheetProperties", given) | {"title": title, "gridProperties": grid | size})
    _place(book, sheet, given.get("index", len(book.sheets)))
    return {"properties": views.sheet_properties(sheet)}


@request("updateSheetProperties")
def update_sheet_properties(book: Workbook, body: Json) -> None:
    given, paths = needed(body, "properties"), TYPES.mask("SheetProperties", body.get("fields"))
    sheet = book.sheet(given.get("sheetId", 0), "sheet")
    check_editable(book, sheet, Area())
    _set_properties(book, sheet, masked("SheetProperties", views.sheet_properties(sheet), given, paths))
    if ("index",) in paths:
        _place(book, sheet, given.get("index", 0))


@request("deleteSheet")
def delete_sheet(book: Workbook, body: Json) -> None:
    sheet = book.sheet(body.get("sheetId", 0), "sheet")
    check_editable(book, sheet, Area())
    if len(book.sheets) == 1:
        raise invalid_argument("You can't remove all the sheets in a document.")
    if all(it.record["is_hidden"] for it in book.sheets if it is not sheet):
        raise invalid_argument("You can't remove all the visible sheets in a document.")
    filled = book.db.value("SELECT count(*) FROM drive_cells WHERE sheet_key = ?", sheet.key)
    book.work.write(filled)
    book.changed.filled -= filled
    book.changed.cells.pop(sheet.key, None)
    book.db.delete(sheet.record)
    follow(book, sheet, lambda area: None)  # while its title is still known
    book.sheets.remove(sheet)
    _renumber(book)


@request("duplicateSheet")
def duplicate_sheet(book: Workbook, body: Json) -> Json:
    sheet = book.sheet(body.get("sourceSheetId", 0))
    title = body.get("newSheetName") or unused_title(book, f"Copy of {sheet.title}")
    copy = copy_sheet(book, sheet, book, title, body.get("newSheetId"))
    _place(book, copy, body.get("insertSheetIndex", 0))
    return {"properties": views.sheet_properties(copy)}


@request("updateSpreadsheetProperties")
def update_spreadsheet_properties(book: Workbook, body: Json) -> None:
    paths, old = TYPES.mask("SpreadsheetProperties", body.get("fields")), views.properties(book)
    new = masked("SpreadsheetProperties", old, needed(body, "properties"), paths)
    refuse_others(new, new.keys() - {"iterativeCalculationSettings"}, "properties")
    title, locale, zone = (new.pop(it, None) or old[it] for it in ("title", "locale", "timeZone"))
    if not re.fullmatch(r"[a-z]{2,3}(_[A-Z0-9]{2,3})?", locale):
        raise invalid_argument(f"Invalid properties: Unsupported locale: {locale[:100]}")
    if zone != old["timeZone"] and zone not in _time_zones():
        raise invalid_argument(f"Invalid properties: Unsupported time zone: {zone[:100]}")
    settings = book.record["settings"] | {name: it for name, it in new.items() if it != old.get(name)}
    book.file = book.db.update(book.file, name=title)
    book.record = book.db.update(book.record, locale=locale, time_zone=zone, settings=settings)
    book.changed.is_reshaped |= (zone, locale) != (old["timeZone"], old["locale"])


def _set_properties(book: Workbook, sheet: Sheet, new: Json) -> None:
    refuse_others(new, new.keys() - {"dataSourceSheetProperties"}, "properties")
    if new.get("hidden") and all(it.record["is_hidden"] for it in book.sheets if it is not sheet):
        raise invalid_argument("You can't hide all the sheets in a document.")
    grid = new.get("gridProperties", {})
    _check_size(grid)
    _rename(book, sheet, new.get("title", ""))
    _resize(book, sheet, grid)
    settings = {name: new[name] for name in _SETTINGS if name in new}
    if own := {name: grid[name] for name in _GRID_SETTINGS if grid.get(name)}:
        settings["gridProperties"] = own
    frozen = {"frozen_rows": grid.get("frozenRowCount", 0), "frozen_columns": grid.get("frozenColumnCount", 0)}
    sheet.update(is_hidden=bool(new.get("hidden")), settings=public("SheetProperties", settings), **frozen)


def _check_size(grid: Json) -> None:
    for noun, name in (("rows", "Row"), ("columns", "Column")):
        size, frozen = grid.get(f"{name.lower()}Count", 0), grid.get(f"frozen{name}Count", 0)
        if size < 1:
            raise invalid_argument(f"You can't delete all the {noun} on the sheet.")
        if frozen < 0:
            raise invalid_argument(f"frozen{name}Count must be >= 0")
        if frozen >= size:
            raise invalid_argument(f"You can't freeze all visible {noun} on the sheet.")


def _resize(book: Workbook, sheet: Sheet, grid: Json) -> None:
    for dimension, size in ((ROWS, grid["rowCount"]), (COLUMNS, grid["columnCount"])):
        if size < len(sheet.axis(dimension)):
            reshaping.delete(book, Band(sheet, dimension, size, len(sheet.axis(dimension))))
    book.grow(sheet, Area(0, 0, grid["rowCount"], grid["columnCount"]))


def _rename(book: Workbook, sheet: Sheet, title: str) -> None:
    if title == sheet.title:
        return
    if not title.strip():
        raise invalid_argument("The sheet name cannot be empty.")
    book.check_title(title, sheet)

    def change(named: str | None, area: Area) -> tuple[str | None, Area]:
        return title if named is not None and book.titled(named) is sheet else named, area

    rewrite_formulas(book, lambda home, formula: rewritten(formula, change))
    sheet.update(title=title)


def _place(book: Workbook, sheet: Sheet, index: int) -> None:
    """The index is counted from before the move."""
    if not 0 <= index <= len(book.sheets):
        raise invalid_argument("The new sheet index is too high." if index > 0 else "index must be >= 0")
    old = book.sheets.index(sheet)
    book.sheets.insert(index - (index > old), book.sheets.pop(old))
    sheet.update(position=book.sheets.index(sheet))
    _renumber(book)


def _renumber(book: Workbook) -> None:
    with book.db.automatic():
        for position, it in enumerate(book.sheets):
            it.update(position=position)
