"""Reading CSV and its kin."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from datetime import date
from io import StringIO
from itertools import islice

from soundstage_replicas.plugin import file_text
from soundstage_replicas.services.google.common.cpu_limit import check_time_left
from soundstage_replicas.services.google.drive.sheets.formats.display import shown
from soundstage_replicas.services.google.drive.sheets.formats.entry import parse_entry
from soundstage_replicas.services.google.drive.sheets.interchange.limits import (
    CELL_TOO_LONG,
    MAX_BYTES,
    Allowance,
    BadFile,
)
from soundstage_replicas.services.google.drive.sheets.interchange.model import Page, PageCell

_BINARY_STARTS = (b"PK\x03\x04", b"%PDF", b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"\x89PNG", b"\xff\xd8\xff")
_SEPARATOR_LINE = re.compile(r'"?sep=([^\n"])"?\n', re.IGNORECASE)
_SAMPLE_LENGTH, _SAMPLE_ROWS = 65_536, 50


def read_delimited(data: bytes, delimiter: str | None, today: date, allowance: Allowance) -> Page:
    """Reads each field as if it were typed. With no `delimiter`, it is a comma, a semicolon or a tab."""
    text = _text(data)
    if stated := _SEPARATOR_LINE.match(text):
        delimiter, text = stated[1], text[stated.end() :]
    page = Page("")
    for row, fields in enumerate(_rows(text, delimiter or _likely_delimiter(text))):
        check_time_left()
        for column, field in enumerate(fields):
            if field:
                page.cells[row, column] = cell = _cell(field, today)
                allowance.take(row, column, cell)
    return page


def _text(data: bytes) -> str:
    if len(data) > MAX_BYTES:
        raise BadFile(f"The file has more than {MAX_BYTES:,} bytes.")
    if data.startswith(_BINARY_STARTS):
        raise BadFile("The file is not text, though its media type says so.")
    # Python's csv ends lines in CR CR LF on Windows, unless the file is opened with newline="".
    return re.sub(r"\r\n?", "\n", file_text(data)).removesuffix("\x1a")


def _cell(field: str, today: date) -> PageCell:
    value, formula, number_format = parse_entry(field, today)
    text = "" if value is None else shown(value, number_format)
    return PageCell(value, formula, text, {"numberFormat": number_format} if number_format else {})


def _likely_delimiter(text: str) -> str:
    """The one that splits the most rows alike, if those are over half. `csv.Sniffer` fails on ragged rows."""

    def merit(delimiter: str) -> tuple[int, int]:
        rows = islice(filter(None, csv.reader(StringIO(text[:_SAMPLE_LENGTH]), delimiter=delimiter)), _SAMPLE_ROWS)
        widths = Counter(map(len, rows))
        best = max(((count, width) for width, count in widths.items() if width > 1), default=(0, 0))
        return best if delimiter == "," or 2 * best[0] > widths.total() else (0, 0)

    return max(",;\t", key=merit)


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    # Excel quotes the fields of a TSV. Google and most programs do not, and their quotation marks are text.
    is_unquoted = delimiter == "\t" and not _is_well_quoted(text, delimiter)
    reader = csv.reader(StringIO(f"{text}\n\n"), delimiter=delimiter, quotechar=None if is_unquoted else '"')
    fields: list[str] = []
    start = end = 0
    try:
        for fields in reader:
            start, end = end, reader.line_num
            yield fields
    except csv.Error:
        raise BadFile(f"{CELL_TOO_LONG} It starts on line {end + 1}, perhaps with a stray quotation mark.") from None
    if fields:  # the blank line that was added went into a field
        raise BadFile(f"A quotation mark in the row on line {start + 1} is never closed.")


def _is_well_quoted(text: str, delimiter: str) -> bool:
    try:
        for _ in csv.reader(StringIO(text), delimiter=delimiter, strict=True):
            check_time_left()
    except csv.Error:
        return False
    return True
