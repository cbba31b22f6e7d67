"""A spreadsheet as the API gives it."""

import re
from collections.abc import Callable, Sequence

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.google.common.field_masks import EVERYTHING, FieldPath, select
from soundstage_replicas.services.google.drive.sheets import dimensions, objects
from soundstage_replicas.services.google.drive.sheets.areas import COLUMNS, ROWS, Area, Position, area_of
from soundstage_replicas.services.google.drive.sheets.disguises import THEME
from soundstage_replicas.services.google.drive.sheets.grid import Cell, Sheet
from soundstage_replicas.services.google.drive.sheets.ranges import Range
from soundstage_replicas.services.google.drive.sheets.rendering import formatted, number_format
from soundstage_replicas.services.google.drive.sheets.shapes import public, stored
from soundstage_replicas.services.google.drive.sheets.styles import Styles
from soundstage_replicas.services.google.drive.sheets.workbook import Workbook, grid_range

_TEXT_FORMAT = {"foregroundColor": {}, "fontFamily": "arial,sans,sans-serif", "fontSize": 10}
_DEFAULT_FORMAT = {
    "backgroundColor": {"red": 1, "green": 1, "blue": 1},
    "padding": {"top": 2, "right": 3, "bottom": 2, "left": 3},
    "verticalAlignment": "BOTTOM",
    "wrapStrategy": "OVERFLOW_CELL",
    "textFormat": _TEXT_FORMAT | dict.fromkeys(("bold", "italic", "strikethrough", "underline"), False),
}
_LINK = re.compile(r'(?i)(https?://\S+)|=\s*HYPERLINK\(\s*"([^"]+)".*', re.DOTALL)
_CELL_PATH = "sheets", "data", "rowData", "values"


def spreadsheet(
    book: Workbook, ranges: Sequence[Range] = (), *, with_cells: bool = False, mask: frozenset[FieldPath] = EVERYTHING
) -> Json:
    """With `ranges`, it has only what touches them. Google decides by the `mask` which cells and rows are empty."""
    file_id, sheets = book.file["id"], []
    for sheet in book.sheets:
        areas = [it.clipped for it in ranges if it.sheet is sheet] if ranges else [sheet.area]
        if areas:
            data = {"data": [_grid_data(book, sheet, it, mask) for it in areas]} if with_cells else {}
            sheets.append({"properties": sheet_properties(sheet), **data, **_objects(book, sheet, areas)})
    own_metadata = [it for it in book.objects("developerMetadata") if it["sheet_key"] is None]
    lists = {"namedRanges": book.objects("namedRange"), "developerMetadata": own_metadata}
    return {
        "spreadsheetId": file_id,
        "properties": properties(book),
        "sheets": sheets,
        **{name: [object_view(book, it) for it in records] for name, records in lists.items() if records},
        "spreadsheetUrl": f"https://docs.google.com/spreadsheets/d/{file_id}/edit",
    }


def properties(book: Workbook) -> Json:
    colors = [{"colorType": name, "color": {"rgbColor": _color(it)}} for name, it in THEME.items()]
    defaults = {
        "title": book.file["name"],
        "locale": book.record["locale"],
        "autoRecalc": "ON_CHANGE",
        "timeZone": book.record["time_zone"],
        "defaultFormat": _DEFAULT_FORMAT,
        "spreadsheetTheme": {"primaryFontFamily": "Arial", "themeColors": colors},
    }
    return stored("SpreadsheetProperties", defaults | book.record["settings"])


def _color(digits: str) -> Json:
    return {name: it / 255 for name, it in zip(("red", "green", "blue"), bytes.fromhex(digits), strict=True)}


def sheet_properties(sheet: Sheet) -> Json:
    record, settings = sheet.record, sheet.record["settings"]
    grid = {"rowCount": len(sheet.rows), "columnCount": len(sheet.columns), "frozenRowCount": record["frozen_rows"]}
    grid |= {"frozenColumnCount": record["frozen_columns"], **settings.get("gridProperties", {})}
    rest = public("SheetProperties", {**settings, "gridProperties": grid, "hidden": record["is_hidden"]})
    return {"sheetId": sheet.id, "title": sheet.title, "index": record["position"], "sheetType": "GRID", **rest}


def object_view(book: Workbook, record: Row) -> Json:
    kind, spec = record["kind"], dict(record["spec"])
    if kind == "protectedRange":
        spec["requestingUserCanEdit"] = objects.may_edit(book, spec)
        spec = {name: it for name, it in spec.items() if name != "editors" or spec["requestingUserCanEdit"]}
    if kind in ("basicFilter", "filterView", "bandedRange"):
        sheet = objects.sheet_of(book, record)
        spec["range"] = grid_range(sheet, area_of(spec["range"]).common(sheet.area))
    return public(objects.KINDS[kind].type, spec)


def _objects(book: Workbook, sheet: Sheet, areas: Sequence[Area]) -> Json:
    found: Json = {}
    for record in book.db.select(objects.TABLE, "WHERE sheet_key = ? ORDER BY position", sheet.key):
        kind, spec = objects.KINDS.get(record["kind"]), record["spec"]
        is_elsewhere = record["kind"] == "merge" and not any(map(area_of(spec).overlaps, areas))
        if kind and kind.listed_as and not is_elsewhere and "dimensionRange" not in spec.get("location", {}):
            found.setdefault(kind.listed_as, []).append(object_view(book, record))
    return found | ({"basicFilter": found["basicFilter"][0]} if "basicFilter" in found else {})


def _grid_data(book: Workbook, sheet: Sheet, area: Area, mask: frozenset[FieldPath]) -> Json:
    data: Json = {name: it for name, it in (("startRow", area.top), ("startColumn", area.left)) if it}
    if (of_cell := _below(mask, _CELL_PATH)) and (rows := _row_data(book, sheet, area, of_cell)):
        data["rowData"] = rows
    for name, dimension in (("rowMetadata", ROWS), ("columnMetadata", COLUMNS)):
        if _below(mask, ("sheets", "data", name)):
            data[name] = _metadata(book, sheet, dimension, range(*area.span(dimension)))
    return data


def _below(mask: frozenset[FieldPath], start: FieldPath) -> frozenset[FieldPath]:
    matching = (path for path in mask if all(it in (name, "*") for it, name in zip(path, start, strict=False)))
    return frozenset(it[len(start) :] for it in matching)


def _row_data(book: Workbook, sheet: Sheet, area: Area, mask: frozenset[FieldPath]) -> list[Json]:
    cells, styles, rows = sheet.cells(area), Styles(sheet, area).within(area), list[Json]()
    book.work.read(10 * len(places := sorted({*cells, *styles})))
    view = _cell_viewer(book)
    for row, column in places:
        if data := select(view(cells.get((row, column)), styles.get((row, column), {})), mask):
            book.work.read(3 * max(row - area.top - len(rows), 0))
            rows += ({} for _ in range(len(rows), row - area.top + 1))
            values = rows[-1].setdefault("values", [])
            book.work.read(column - area.left - len(values))
            book.work.text(len(str(data)))
            values += [*[{}] * (column - area.left - len(values)), data]
    return rows


def _cell_viewer(book: Workbook) -> Callable[[Cell | None, Json], Json]:
    default, locale = properties(book)["defaultFormat"], book.record["locale"]
    default["textFormat"] = default.get("textFormat", {}) | {"fontFamily": "Arial"}

    def view(cell: Cell | None, style: Json) -> Json:
        data, own = _values(cell, style, locale) if cell else {}, style.get("userEnteredFormat", {})
        if cell or own:
            text = {"textFormat": default["textFormat"] | own.get("textFormat", {})}
            data["effectiveFormat"] = default | (_implied_format(cell, style) if cell else {}) | own | text
        return data | (public("CellData", style) if style else {})

    return view


def _values(cell: Cell, style: Json, locale: str) -> Json:
    data: Json = {}
    if not cell.is_spilled:
        data["userEnteredValue"] = {"formulaValue": cell.formula} if cell.formula else _extended(cell.value)
    if cell.value is not None:
        error = (cell.result or {}).get("error")
        data["effectiveValue"] = {"errorValue": error} if error else _extended(cell.value)
        data["formattedValue"] = formatted(cell, style, locale)
    link = _LINK.fullmatch(cell.formula or str(cell.value))
    formats = [it.get("format", {}) for it in style.get("textFormatRuns", ())]
    formats.append(style.get("userEnteredFormat", {}).get("textFormat", {}))
    uris = {uri for it in formats if (uri := it.get("link", {}).get("uri"))} or (
        {link[1] or link[2]} if link else set()
    )
    return data | ({"hyperlink": uris.pop()} if len(uris) == 1 else {})


def _extended(value: object) -> Json:
    return {
        "boolValue" if isinstance(value, bool) else "stringValue" if isinstance(value, str) else "numberValue": value
    }


def _implied_format(cell: Cell, style: Json) -> Json:
    side = "CENTER" if isinstance(cell.value, bool) else "LEFT" if isinstance(cell.value, str) else "RIGHT"
    number = number_format(cell, style)
    return {"horizontalAlignment": side, "hyperlinkDisplayType": "PLAIN_TEXT"} | (
        {"numberFormat": number} if number else {}
    )


def _metadata(book: Workbook, sheet: Sheet, dimension: str, positions: range) -> list[Json]:
    book.work.read(5 * len(positions))
    own, default = dimensions.read(book, sheet, dimension), {"pixelSize": dimensions.DEFAULT_PIXELS[dimension]}
    found: dict[int, Json] = {it: default | own.get(it, {}) for it in positions}
    for record in book.objects("developerMetadata", sheet):
        place = record["spec"]["location"].get("dimensionRange", {})
        if place.get("dimension") == dimension and place["startIndex"] in found:
            found[place["startIndex"]].setdefault("developerMetadata", []).append(object_view(book, record))
    for row in _filtered_out(book, sheet, positions) if dimension == ROWS else ():
        found[row]["hiddenByFilter"] = True
    return list(found.values())


def _filtered_out(book: Workbook, sheet: Sheet, rows: range) -> set[int]:
    """By the values that its basic filter hides."""
    hidden = set()
    for spec in (it["spec"] for it in book.objects("basicFilter", sheet)):
        area = area_of(spec["range"])
        for rule in spec.get("filterSpecs", ()):
            values, at = set(rule.get("filterCriteria", {}).get("hiddenValues", ())), rule.get("columnIndex", 0)
            column = Area(area.top + 1, at, area.bottom, at + 1).common(Area(rows.start, 0, rows.stop))
            texts = shown_texts(book, Range(sheet, column)) if values else {}
            hidden |= {row for row in range(column.top, column.bottom) if texts.get((row, at), "") in values}
    return hidden


def shown_texts(book: Workbook, where: Range) -> dict[Position, str]:
    styles, locale = Styles(where.sheet, where.area), book.record["locale"]
    return {at: formatted(it, styles.at(at), locale) for at, it in where.sheet.cells(where.area).items()}
