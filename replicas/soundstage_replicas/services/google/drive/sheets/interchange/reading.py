"""The tables in an uploaded file."""

from datetime import date

from soundstage_replicas.services.google.drive.sheets.interchange.delimited import read_delimited
from soundstage_replicas.services.google.drive.sheets.interchange.limits import Allowance
from soundstage_replicas.services.google.drive.sheets.interchange.model import CSV, TSV, XLSX, Page

_WORKBOOKS = (
    XLSX,
    "application/vnd.openxmlformats-officedocument.spreadsheetml.template",
    "application/vnd.ms-excel.sheet.macroenabled.12",
    "application/vnd.ms-excel.template.macroenabled.12",
)
IMPORTS = (CSV, TSV, "text/plain", *_WORKBOOKS)


def read(data: bytes, media_type: str, today: date, max_cells: int) -> list[Page]:
    """The sheets of a file, of which there is at least one. A text file has one, with no title.

    Args:
        data: The file.
        media_type: One of IMPORTS.
        today: Gives its year to a date that has none.
        max_cells: The most cells that may hold a value, a format or a note, in all sheets together.

    Raises:
        ValueError: The file is damaged, is not of that type, or is past a limit.
    """
    if media_type not in IMPORTS:
        raise ValueError(f"A file of type {media_type} cannot become a spreadsheet.")
    if media_type in _WORKBOOKS:
        from soundstage_replicas.services.google.drive.sheets.interchange.xlsx_reading import (
            read_workbook,
        )  # openpyxl is slow to import

        return read_workbook(data, Allowance(max_cells))
    return [read_delimited(data, "\t" if media_type == TSV else None, today, Allowance(max_cells))]
