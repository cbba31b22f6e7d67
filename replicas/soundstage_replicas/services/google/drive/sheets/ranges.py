"""Finding the cells that a request names."""

import re
from typing import NamedTuple

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.common.errors import invalid_argument
from soundstage_replicas.services.google.drive.sheets.areas import COLUMNS, END, ROWS, Area, area_of, parse_area
from soundstage_replicas.services.google.drive.sheets.grid import Sheet
from soundstage_replicas.services.google.drive.sheets.limits import READS_A_PART
from soundstage_replicas.services.google.drive.sheets.workbook import Workbook

_QUOTED = re.compile(r"'((?:[^']|'')*+)'(?:!(.*))?", re.DOTALL)


class Range(NamedTuple):
    """Its area may be open, or reach past the grid."""

    sheet: Sheet
    area: Area

    @property
    def clipped(self) -> Area:
        return self.area.common(self.sheet.area)

    @property
    def a1(self) -> str:
        return self.sheet.a1(self.clipped)


def named(book: Workbook, text: str) -> Range:
    """By A1 notation, a sheet's title or a range's name. It must start inside the grid."""
    book.work.read(READS_A_PART)
    found = _parse(book, text)
    if found is None:
        raise invalid_argument(f"Unable to parse range: {text[:200]}")
    return _inside(found)


def _parse(book: Workbook, text: str) -> Range | None:
    if quoted := _QUOTED.fullmatch(text):
        title, cells = quoted[1].replace("''", "'"), quoted[2]
    elif area := parse_area(text):
        return Range(next(it for it in book.sheets if not it.record["is_hidden"]), area)
    elif "!" in text and not book.titled(text):
        title, _, cells = text.rpartition("!")
    else:
        title, cells = text, None
    sheet, area = book.titled(title), parse_area(cells) if cells is not None else Area()
    is_bare = cells is None and not quoted
    if (is_bare or not area) and (found := book.named_ranges().get((cells or title).casefold())):
        return Range(*found) if is_bare or sheet else None  # gspread puts the first sheet's title before any name
    return Range(sheet, area) if sheet and area else None


def located(book: Workbook, grid_range: Json | None) -> Range:
    """By a GridRange, which must start inside the grid."""
    if grid_range is None:
        raise invalid_argument("range is required")
    sheet, area = book.sheet(grid_range.get("sheetId", 0)), area_of(grid_range)
    if min(area) < 0:
        raise invalid_argument("GridRange indexes must be >= 0")
    for name, dimension in (("Row", ROWS), ("Column", COLUMNS)):
        start, end = area.span(dimension)
        if end < start:
            raise invalid_argument(f"end{name}Index[{end}] cannot be before start{name}Index[{start}]")
    return _inside(Range(sheet, area))


def cell_at(book: Workbook, coordinate: Json | None) -> Range:
    """By a GridCoordinate."""
    if coordinate is None:
        raise invalid_argument("A coordinate is required")
    row, column = coordinate.get("rowIndex", 0), coordinate.get("columnIndex", 0)
    sheet = book.sheet(coordinate.get("sheetId", 0))
    for noun, index, size in ("row", row, len(sheet.rows)), ("column", column, len(sheet.columns)):
        if index >= size:
            raise invalid_argument(f"GridCoordinate.{noun}Index[{index}] is after last {noun} in grid[{size - 1}]")
    sides = {"startRowIndex": row, "endRowIndex": row + 1, "startColumnIndex": column, "endColumnIndex": column + 1}
    return located(book, {"sheetId": sheet.id, **sides})


class Band(NamedTuple):
    """Some whole rows or columns."""

    sheet: Sheet
    dimension: str
    start: int
    end: int

    @property
    def area(self) -> Area:
        return Area().with_span(self.dimension, self.start, self.end)

    @property
    def spec(self) -> Json:
        return {"sheetId": self.sheet.id, "dimension": self.dimension, "startIndex": self.start, "endIndex": self.end}


def band(book: Workbook, dimension_range: Json | None, *, is_clipped: bool = True) -> Band:
    """By a DimensionRange."""
    if dimension_range is None:
        raise invalid_argument("range is required")
    sheet, dimension = book.sheet(dimension_range.get("sheetId", 0)), dimension_of(dimension_range.get("dimension"))
    start, end = dimension_range.get("startIndex", 0), dimension_range.get("endIndex", END)
    if min(start, end) < 0:
        raise invalid_argument("DimensionRange indexes must be >= 0")
    if end < start:
        raise invalid_argument(f"endIndex[{end}] cannot be before startIndex[{start}]")
    size = len(sheet.axis(dimension))
    return Band(sheet, dimension, *((min(start, size), min(end, size)) if is_clipped else (start, end)))


def dimension_of(given: str | None) -> str:
    if given not in (ROWS, COLUMNS):
        raise invalid_argument("No dimension specified")
    return str(given)


def _inside(found: Range) -> Range:
    sheet, area = found
    if area.top >= len(sheet.rows) or area.left >= len(sheet.columns):
        sizes = f"Max rows: {len(sheet.rows)}, max columns: {len(sheet.columns)}"
        raise invalid_argument(f"Range ({sheet.a1(area)}) exceeds grid limits. {sizes}")
    return found
