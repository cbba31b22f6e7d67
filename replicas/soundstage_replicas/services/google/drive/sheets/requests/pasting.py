"""Requests that fill cells from other cells, or from text."""

import csv
from io import StringIO

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.common.errors import Lacking, invalid_argument
from soundstage_replicas.services.google.drive.sheets import ranges
from soundstage_replicas.services.google.drive.sheets.areas import END, Area
from soundstage_replicas.services.google.drive.sheets.blocks import NORMAL, move_block, paste
from soundstage_replicas.services.google.drive.sheets.entering import put_values, settle
from soundstage_replicas.services.google.drive.sheets.ranges import Range
from soundstage_replicas.services.google.drive.sheets.requests.registry import editable, request
from soundstage_replicas.services.google.drive.sheets.styles import Styles
from soundstage_replicas.services.google.drive.sheets.views import shown_texts
from soundstage_replicas.services.google.drive.sheets.workbook import Workbook

_DELIMITERS = {"COMMA": ",", "SEMICOLON": ";", "PERIOD": ".", "SPACE": " "}


@request("copyPaste")
def copy_paste(book: Workbook, body: Json) -> None:
    source, target = (_clipped(ranges.located(book, body.get(it))) for it in ("source", "destination"))
    is_transposed = body.get("pasteOrientation") == "TRANSPOSE"
    sizes = (source.area.height, source.area.width)[:: -1 if is_transposed else 1]
    if source.area.size:
        rooms = target.area.height, target.area.width
        area = Area.at(
            *target.area[:2],
            *(size if room % size or not room else room for room, size in zip(rooms, sizes, strict=True)),
        )
        paste(book, source, Range(target.sheet, area), _kind(book, source, body), is_transposed=is_transposed)


@request("cutPaste")
def cut_paste(book: Workbook, body: Json) -> None:
    source, corner = editable(book, body.get("source")), ranges.cell_at(book, body.get("destination"))
    if not source.area.size:
        return
    if (kind := _kind(book, source, body)) == NORMAL:
        move_block(book, source, corner)
        return
    target = Range(corner.sheet, Area.at(*corner.area[:2], source.area.height, source.area.width))
    paste(book, source, target, kind)
    styles = Styles(*source)
    left = [
        it
        for it in sorted({*source.sheet.cells(source.area), *styles.within(source.area)})
        if target.sheet is not source.sheet or not target.area.has(it)
    ]
    source.sheet.enter(dict.fromkeys(left))
    styles.put({it: {} for it in left})


@request("pasteData")
def paste_data(book: Workbook, body: Json) -> None:
    corner, delimiter = ranges.cell_at(book, body.get("coordinate")), body.get("delimiter", "")
    if body.get("html"):
        raise Lacking("pasteData.html")
    if not delimiter:
        raise invalid_argument("Either delimiter or html must be set.")
    if body.get("type", NORMAL) in ("PASTE_FORMAT", "PASTE_DATA_VALIDATION", "PASTE_CONDITIONAL_FORMATTING"):
        return  # plain text has none
    rows = enumerate(_split(body.get("data", ""), delimiter), corner.area.top)
    values = {(row, column): it for row, line in rows for column, it in enumerate(line, corner.area.left)}
    put_values(book, corner.sheet, values, is_typed=True)


@request("textToColumns")
def text_to_columns(book: Workbook, body: Json) -> None:
    source, kind = editable(book, body.get("source")), body.get("delimiterType", "")
    if source.area.width != 1:
        raise invalid_argument("The source range must be exactly one column.")
    settle(book)
    texts = shown_texts(book, source)
    detected = next((it for it in ",;\t| " if any(it in text for text in texts.values())), ",")
    delimiter = detected if kind == "AUTODETECT" else _DELIMITERS.get(kind) or body.get("delimiter")
    if not delimiter:
        raise invalid_argument("A delimiter is required.")
    book.work.expect(writes=sum(it.count(delimiter) for it in texts.values()))
    lines = {position: it.split(delimiter) for position, it in sorted(texts.items()) if delimiter in it}
    values = {(row, column): it.strip() for (row, left), line in lines.items() for column, it in enumerate(line, left)}
    put_values(book, source.sheet, values, is_typed=True)


@request("autoFill")
def auto_fill(book: Workbook, body: Json) -> None:
    """Only where Google would repeat the source: it continues a series of numbers, dates or names."""
    source, target = _fill_ranges(book, body)
    cells = [it for it in source.sheet.cells(source.area).values() if not it.formula]
    if body.get("useAlternateSeries") or any(_may_be_a_series(it.value) for it in cells):
        raise Lacking("autoFill of a series")
    if source.area.size and target.area.size:
        paste(book, source, target, NORMAL)


def _fill_ranges(book: Workbook, body: Json) -> tuple[Range, Range]:
    if (given := body.get("sourceAndDestination")) is not None:
        source, dimension = editable(book, given.get("source")), ranges.dimension_of(given.get("dimension"))
        if (length := given.get("fillLength", 0)) < 0:
            raise Lacking("autoFill backwards")
        end = source.area.span(dimension)[1]
        return source, Range(source.sheet, source.area.with_span(dimension, end, min(end + length, END - 1)))
    sheet, area = editable(book, body.get("range"))
    last = max(sheet.cells(area), default=(area.top - 1, 0))[0] + 1
    if last == area.bottom and area.width > 1:
        raise Lacking("autoFill of a range across its columns")
    return Range(sheet, area._replace(bottom=last)), Range(sheet, area._replace(top=last))


def _may_be_a_series(value: object) -> bool:
    starts = "jan feb mar apr may jun jul aug sep oct nov dec mon tue wed thu fri sat sun"
    return not isinstance(value, bool) and (
        any(map(str.isdigit, str(value))) or str(value)[:3].lower() in starts.split()
    )


def _clipped(where: Range) -> Range:
    return where._replace(area=where.clipped)


def _kind(book: Workbook, source: Range, body: Json) -> str:
    kind = str(body.get("pasteType", NORMAL))
    if kind == "PASTE_CONDITIONAL_FORMATTING" and book.objects("conditionalFormat", source.sheet):
        raise Lacking("Pasting conditional formats")
    return kind


def _split(data: str, delimiter: str) -> list[list[str]]:
    if len(delimiter) > 1 or delimiter in '"\r\n':
        return [it.split(delimiter) for it in data.splitlines()]
    try:
        return list(csv.reader(StringIO(data, newline=""), delimiter=delimiter))
    except csv.Error as error:
        raise invalid_argument(f"The data cannot be read: {error}") from None
