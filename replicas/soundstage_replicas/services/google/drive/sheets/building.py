"""Giving a new spreadsheet what its creator asked for."""

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.common.messages import refuse_others
from soundstage_replicas.services.google.drive.sheets.areas import Area
from soundstage_replicas.services.google.drive.sheets.grid import Sheet
from soundstage_replicas.services.google.drive.sheets.requests import HANDLERS
from soundstage_replicas.services.google.drive.sheets.shapes import PLACES, mapped
from soundstage_replicas.services.google.drive.sheets.workbook import Workbook

# By the field of a Sheet, the request that adds one of its items, with that request's field for it.
_ADDED_BY = {
    "merges": ("mergeCells", "range"),
    "filterViews": ("addFilterView", "filter"),
    "protectedRanges": ("addProtectedRange", "protectedRange"),
    "charts": ("addChart", "chart"),
    "bandedRanges": ("addBanding", "bandedRange"),
    "developerMetadata": ("createDeveloperMetadata", "developerMetadata"),
}


def build(book: Workbook, spreadsheet: Json) -> None:
    if settings := {name: it for name, it in spreadsheet.get("properties", {}).items() if name != "title"}:
        HANDLERS["updateSpreadsheetProperties"](book, {"properties": settings, "fields": ",".join(settings)})
    given = spreadsheet.get("sheets") or [{"properties": {"sheetId": 0}}]
    for it in given:
        HANDLERS["addSheet"](book, {"properties": it.get("properties", {}) | {"index": len(book.sheets)}})
    for sheet, it in zip(list(book.sheets), given, strict=True):
        _fill(book, sheet, it)
    for it in spreadsheet.get("namedRanges", ()):
        HANDLERS["addNamedRange"](book, {"namedRange": it})
    for it in spreadsheet.get("developerMetadata", ()):
        HANDLERS["createDeveloperMetadata"](book, {"developerMetadata": it})


def _fill(book: Workbook, sheet: Sheet, given: Json) -> None:
    refuse_others(given, {"properties", "data", "basicFilter", "conditionalFormats", *_ADDED_BY}, "sheet")
    given = mapped("Sheet", given, lambda kind, it: {"sheetId": sheet.id, **it} if kind in PLACES else it)
    for data in given.get("data", ()):
        _fill_grid(book, sheet, data)
    for name, (kind, field) in _ADDED_BY.items():
        for it in given.get(name, ()):
            HANDLERS[kind](book, {field: it})
    for index, it in enumerate(given.get("conditionalFormats", ())):
        HANDLERS["addConditionalFormatRule"](book, {"rule": it, "index": index})
    if "basicFilter" in given:
        HANDLERS["setBasicFilter"](book, {"filter": given["basicFilter"]})


def _fill_grid(book: Workbook, sheet: Sheet, data: Json) -> None:
    top, left = data.get("startRow", 0), data.get("startColumn", 0)
    start = {"sheetId": sheet.id, "rowIndex": top, "columnIndex": left}
    rows = data.get("rowData", [])
    book.grow(sheet, Area.at(top, left, len(rows), max((len(it.get("values", ())) for it in rows), default=0)))
    HANDLERS["updateCells"](book, {"start": start, "rows": rows, "fields": "*"})
    for dimension, name, first in (("ROWS", "rowMetadata", top), ("COLUMNS", "columnMetadata", left)):
        for at, it in enumerate(data.get(name, ()), first):
            span = {"sheetId": sheet.id, "dimension": dimension, "startIndex": at, "endIndex": at + 1}
            HANDLERS["updateDimensionProperties"](book, {"range": span, "properties": it, "fields": "*"})
