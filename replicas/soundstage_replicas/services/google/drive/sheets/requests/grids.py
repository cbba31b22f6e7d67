"""Requests that add, remove or move rows, columns and blocks of cells."""

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.common.errors import invalid_argument
from soundstage_replicas.services.google.drive.sheets import ranges, reshaping
from soundstage_replicas.services.google.drive.sheets.areas import COLUMNS, END, ROWS, Area
from soundstage_replicas.services.google.drive.sheets.blocks import move_block
from soundstage_replicas.services.google.drive.sheets.ranges import Band, Range
from soundstage_replicas.services.google.drive.sheets.requests.registry import editable, request
from soundstage_replicas.services.google.drive.sheets.styles import Styles
from soundstage_replicas.services.google.drive.sheets.workbook import Workbook


@request("insertDimension")
def insert_dimension(book: Workbook, body: Json) -> None:
    band, is_like_before = ranges.band(book, body.get("range"), is_clipped=False), body.get("inheritFromBefore")
    size = len(band.sheet.axis(band.dimension))
    if band.end == END or "startIndex" not in body["range"]:
        raise invalid_argument("range.startIndex and range.endIndex must both be set.")
    if is_like_before and not band.start:
        raise invalid_argument("Cannot inherit properties from before when inserting at the beginning of the sheet.")
    if band.start > size:
        raise invalid_argument(f"range.startIndex is larger than current grid size ({size})")
    if band.start == size and not is_like_before:
        raise invalid_argument(
            f"range.startIndex must be less than the grid size ({size}) if inheritFromBefore is false."
        )
    if band.start < band.end:
        reshaping.insert(book, band, like=band.start - 1 if is_like_before else band.end)


@request("appendDimension")
def append_dimension(book: Workbook, body: Json) -> None:
    sheet, dimension = book.sheet(body.get("sheetId", 0)), ranges.dimension_of(body.get("dimension"))
    if (length := body.get("length", 0)) <= 0:
        raise invalid_argument("length must be positive")
    book.grow(sheet, sheet.area.with_span(dimension, 0, len(sheet.axis(dimension)) + length))


@request("deleteDimension")
def delete_dimension(book: Workbook, body: Json) -> None:
    band = ranges.band(book, body.get("range"))
    size, noun = len(band.sheet.axis(band.dimension)), band.dimension.lower()[:-1]
    if band.start >= size:
        tried = f"Tried to delete {noun} index {body['range']['startIndex']} but there are only {size} {noun}s."
        raise invalid_argument(f"Cannot delete a {noun} that doesn't exist. {tried}")
    _delete(book, band)


@request("moveDimension")
def move_dimension(book: Workbook, body: Json) -> None:
    band, before = ranges.band(book, body.get("source")), body.get("destinationIndex", 0)
    if not 0 <= before <= len(band.sheet.axis(band.dimension)):
        raise invalid_argument(f"destinationIndex[{before}] must be within the grid.")
    if band.start <= before < band.end:
        raise invalid_argument(
            f"destinationIndex[{before}] must be outside the requested range[{band.start}-{band.end}]"
        )
    if band.start < band.end != before:
        reshaping.move(book, band, before)


@request("insertRange")
def insert_range(book: Workbook, body: Json) -> None:
    where, dimension = editable(book, body.get("range")), ranges.dimension_of(body.get("shiftDimension"))
    start, end = where.area.span(dimension)
    if _is_as_wide_as_the_data(where, dimension):
        reshaping.insert(book, Band(where.sheet, dimension, start, end), like=end)
    elif where.area.size:
        _shift(book, where, dimension, start, end)


@request("deleteRange")
def delete_range(book: Workbook, body: Json) -> None:
    where, dimension = editable(book, body.get("range")), ranges.dimension_of(body.get("shiftDimension"))
    sheet, (start, end), size = where.sheet, where.area.span(dimension), where.sheet.area
    if _is_as_wide_as_the_data(where, dimension):
        book.grow(sheet, size.with_span(dimension, 0, len(sheet.axis(dimension)) + end - start))  # it keeps its size
        reshaping.delete(book, Band(sheet, dimension, start, end))
    elif where.area.size:
        sheet.enter(dict.fromkeys(sorted(sheet.cells(where.area))))
        Styles(sheet, where.area).change(where.area, lambda style: {})
        _shift(book, where, dimension, end, start)


def _delete(book: Workbook, band: Band) -> None:
    size, noun = len(band.sheet.axis(band.dimension)), band.dimension.lower()
    if band.end - band.start == size:
        raise invalid_argument(f"You can't delete all the {noun} on the sheet.")
    if band.start <= band.sheet.record[f"frozen_{noun}"] and band.end == size:
        raise invalid_argument(f"Sorry, it is not possible to delete all non-frozen {noun}.")
    if band.start < band.end:
        reshaping.delete(book, band)


def _is_as_wide_as_the_data(where: Range, dimension: str) -> bool:
    """Then to shift it is to insert or delete whole rows or columns, and the cells stay the same cells."""
    start, other = where.area.span(dimension)[0], COLUMNS if dimension == ROWS else ROWS
    strip = Area().with_span(other, *where.area.span(other))
    return bool(where.area.size) and all(map(strip.has, where.sheet.cells(Area().with_span(dimension, start, END))))


def _shift(book: Workbook, where: Range, dimension: str, start: int, to: int) -> None:
    """The cells in line with the range, from `start` on."""
    at, rest = dimension != ROWS, where.area.with_span(dimension, start, END)
    last = max((it[at] for it in (*where.sheet.cells(rest), *Styles(where.sheet, rest).own(rest))), default=start)
    if (source := rest.with_span(dimension, start, last + 1).common(where.sheet.area)).size:
        corner = source.with_span(dimension, to, to + 1)
        move_block(book, Range(where.sheet, source), Range(where.sheet, corner))
