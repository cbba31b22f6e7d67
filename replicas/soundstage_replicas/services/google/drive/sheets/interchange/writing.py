"""A spreadsheet as a file to download."""

import re
import zipfile
from collections.abc import Callable, Iterator
from html import escape
from io import BytesIO

from soundstage_replicas.services.google.common.cpu_limit import check_time_left
from soundstage_replicas.services.google.drive.sheets.interchange.model import CSV, TSV, XLSX, Page

_ZIPPED_HTML, _PDF = "application/zip", "application/pdf"
_TITLE_SIZE = 16
_NEEDS_QUOTES = re.compile(r'[,"\r\n]')
_BREAKS = re.compile(r"\r\n|[\t\r\n]")

WRITTEN = (CSV, TSV, XLSX, _ZIPPED_HTML, _PDF)
EXPORTS = (
    *WRITTEN,
    "application/vnd.oasis.opendocument.spreadsheet",
    "application/x-vnd.oasis.opendocument.spreadsheet",
)


def write(pages: list[Page], media_type: str) -> bytes:
    """The same pages always give the same bytes.

    Args:
        pages: The sheets, at least one. CSV and TSV hold what is shown in the first.
        media_type: One of WRITTEN.

    Raises:
        Lacking: A PDF would need a character that its font lacks.
        ValueError: It is another type, or a cell is beyond the last row or column of XLSX.
    """
    if media_type == CSV:
        return "\r\n".join(map(",".join, _rows(pages[0], _csv_field))).encode()
    if media_type == TSV:  # which has no quoting
        return "\r\n".join(map("\t".join, _rows(pages[0], lambda it: _BREAKS.sub(" ", it)))).encode()
    if media_type == XLSX:
        from soundstage_replicas.services.google.drive.sheets.interchange.xlsx_writing import (
            write_workbook,
        )  # XlsxWriter is slow to import

        return write_workbook(pages)
    if media_type == _ZIPPED_HTML:
        return _zipped_html(pages)
    if media_type == _PDF:
        return _pdf(pages)
    raise ValueError(f"A spreadsheet cannot be written as {media_type}.")


def _rows(page: Page, spelt: Callable[[str], str]) -> Iterator[list[str]]:
    """The rectangle from A1 to the last row and column that show anything."""
    filled: dict[int, dict[int, str]] = {}
    for (row, column), cell in page.cells.items():
        if cell.shown:
            filled.setdefault(row, {})[column] = spelt(cell.shown)
    width = max(map(max, filled.values()), default=-1) + 1
    for row in range(max(filled, default=-1) + 1):
        check_time_left()
        fields = [""] * width
        for column, text in filled.get(row, {}).items():
            fields[column] = text
        yield fields


def _csv_field(text: str) -> str:
    """Unlike `csv.writer`, this leaves the blank row of a single column empty."""
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _pdf(pages: list[Page]) -> bytes:
    """Each sheet that is not hidden, as its title and a line for each row."""
    from soundstage_replicas.services.google.drive import text_pdf  # pydyf is needed only here

    lines = []
    for page in [it for it in pages if not it.is_hidden] or pages:
        lines.append(text_pdf.Line(page.title, _TITLE_SIZE))
        lines += (text_pdf.Line(" | ".join(it)) for it in _rows(page, str) if any(it))
    return text_pdf.write(lines, pages[0].title)


def _zipped_html(pages: list[Page]) -> bytes:
    file = BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for page in pages:
            name = re.sub(r"[/\\\0-\x1f]", "_", page.title)
            while f"{name}.html" in archive.NameToInfo:
                name += "_"
            archive.writestr(zipfile.ZipInfo(f"{name}.html"), _html(page), zipfile.ZIP_DEFLATED)  # dated 1980
    return file.getvalue()


def _html(page: Page) -> str:
    rows = _rows(page, lambda it: escape(it).replace("\n", "<br>"))
    body = "".join(f"<tr><td>{'</td><td>'.join(it)}</td></tr>" for it in rows)
    return f'<!DOCTYPE html><meta charset="utf-8"><title>{escape(page.title)}</title><table>{body}</table>'
