"""Writing XLSX, with XlsxWriter because openpyxl cannot store a formula's result, which is all that pandas reads."""

import re
from datetime import datetime
from io import BytesIO
from typing import Any

from xlsxwriter import Workbook

from soundstage_replicas.services.google.common.cpu_limit import check_time_left
from soundstage_replicas.services.google.drive.sheets.interchange.limits import MAX_CELL_LENGTH
from soundstage_replicas.services.google.drive.sheets.interchange.model import Page, PageCell
from soundstage_replicas.services.google.drive.sheets.interchange.xlsx_formulas import for_xml, to_xlsx
from soundstage_replicas.services.google.drive.sheets.interchange.xlsx_styles import writer_style

_MAX_TITLE_LENGTH = 31  # in UTF-16
_OPTIONS = {
    "in_memory": True,  # which also fixes the dates in the archive
    "use_future_functions": True,
    "nan_inf_to_errors": True,
    "default_format_properties": {"font_name": "Arial", "font_size": 10},
}


def write_workbook(pages: list[Page]) -> bytes:
    file = BytesIO()
    book = Workbook(file, _OPTIONS)
    book.set_properties({"created": datetime(2000, 1, 1)})
    titles = _titles(pages)
    renamed = {page.title.lower(): title for page, title in zip(pages, titles, strict=True) if title != page.title}
    styles: dict[str, Any] = {"{}": None}
    first_visible = next((it for it in pages if not it.is_hidden), None)
    for page, title in zip(pages, titles, strict=True):
        sheet = book.add_worksheet(title)
        _lay_out(sheet, page)
        if page is first_visible:
            sheet.activate()
        for (row, column), cell in sorted(page.cells.items()):
            check_time_left()
            if row >= sheet.xls_rowmax or column >= sheet.xls_colmax:
                raise ValueError(f"XLSX has no room for row {row + 1}, column {column + 1} of {page.title}.")
            if (key := repr(cell.format)) not in styles:
                styles[key] = book.add_format(writer_style(cell.format))
            _write_cell(sheet, (row, column), cell, styles[key], renamed)
    book.close()
    return file.getvalue()


def _titles(pages: list[Page]) -> list[str]:
    """Titles that Excel allows: short, distinct, and without certain marks."""
    titles: dict[str, str] = {}
    for page in pages:
        plain = re.sub(r"[\[\]:*?/\\]", "", for_xml(page.title))
        title, copies = _cut(plain, _MAX_TITLE_LENGTH), 1
        while title.lower() in titles:
            copies += 1
            title = f"{_cut(plain, _MAX_TITLE_LENGTH - len(str(copies)) - 1)} {copies}"
        titles[title.lower()] = title
    return list(titles.values())


def _cut(title: str, length: int) -> str:
    return title.encode("utf-16-le")[: 2 * length].decode("utf-16-le", "ignore").strip("'") or "Sheet"


def _lay_out(sheet: Any, page: Page) -> None:
    sheet.xls_strmax = MAX_CELL_LENGTH  # or longer text than Excel's 32,767 characters would be cut
    if page.frozen_rows or page.frozen_columns:
        sheet.freeze_panes(page.frozen_rows, page.frozen_columns)
    if page.is_hidden:
        sheet.hide()
    # `merge_range` would write every cell of the range, however large.
    sheet.merge.extend([top, left, bottom - 1, right - 1] for top, left, bottom, right in page.merges)


def _write_cell(sheet: Any, place: tuple[int, int], cell: PageCell, style: Any, renamed: dict[str, str]) -> None:
    value = cell.value
    if cell.formula:
        result = for_xml(value) if isinstance(value, str) else cell.shown if value is None else value
        sheet.write_formula(*place, to_xlsx(cell.formula, renamed), style, result)
    elif not isinstance(value, str):
        sheet.write(*place, value, style)
    else:
        sheet.write_string(*place, value, style)
    if cell.note:
        sheet.write_comment(*place, for_xml(cell.note))
