"""Turning a seed's short form of a sheet, its `values` and `formats`, into cells."""

from datetime import UTC, datetime
from functools import partial
from typing import Any

from soundstage_replicas.plugin import BadInput, Contents, Database, Ids, Json, Row, parse_time
from soundstage_replicas.services.google.common.errors import GoogleError
from soundstage_replicas.services.google.drive.kinds import SPREADSHEET
from soundstage_replicas.services.google.drive.sheets.areas import Area, parse_area
from soundstage_replicas.services.google.drive.sheets.axis import Axis
from soundstage_replicas.services.google.drive.sheets.entering import put_values, settle
from soundstage_replicas.services.google.drive.sheets.grid import Sheet
from soundstage_replicas.services.google.drive.sheets.shapes import TYPES, stored
from soundstage_replicas.services.google.drive.sheets.styles import Styles
from soundstage_replicas.services.google.drive.sheets.workbook import DEFAULT_COLUMNS, DEFAULT_ROWS, Workbook


def complete(db: Database, contents: Contents, now: datetime | None) -> None:
    for (title,) in db.query(
        "SELECT title FROM drive_sheets JOIN drive_files file ON file.id = file_id WHERE mime_type != ?", SPREADSHEET
    ):
        raise BadInput(f"the sheet {title!r} is in a file whose mime_type is not {SPREADSHEET}", culprit=title)
    for file in db.find("drive_files", mime_type=SPREADSHEET):
        try:
            _complete_file(
                db,
                file,
                now or (parse_time(file["modified_at"]) if file["modified_at"] else datetime(2026, 1, 1, tzinfo=UTC)),
            )
        except GoogleError as error:
            raise BadInput(f"the spreadsheet {file['name']!r}: {error.message}", culprit=file["name"]) from None


def _complete_file(db: Database, file: Row, now: datetime) -> None:
    records = db.find("drive_sheets", file_id=file["id"]) or [
        db.insert("drive_sheets", file_id=file["id"], title="Sheet1")
    ]
    unused = (it for it in range(len(records) * 2) if it not in {record["sheet_id"] for record in records})
    for position, it in enumerate(records):
        grid = {"row_keys": str(Axis.of(DEFAULT_ROWS)), "column_keys": str(Axis.of(DEFAULT_COLUMNS))}
        defaults = {"position": position, **grid} | ({"sheet_id": next(unused)} if it["sheet_id"] is None else {})
        db.update(it, **{name: value for name, value in defaults.items() if it[name] is None})
    book = Workbook(db, file, now, Ids(file["id"], 0))
    for sheet in book.sheets:
        book.check_title(sheet.title, sheet)
        _format(book, sheet, sheet.record["formats"] or {})
        put_values(book, sheet, _values(sheet), is_typed=True)
        sheet.update(values=None, formats=None)
    settle(book)


def _values(sheet: Sheet) -> dict[tuple[int, int], Any]:
    rows = sheet.record["values"] or []
    if not isinstance(rows, list) or not all(
        isinstance(it, list) and not any(isinstance(value, list | dict) for value in it) for it in rows
    ):
        raise BadInput(
            f"the values of the sheet {sheet.title!r} must be a list of rows, each a list of plain values",
            culprit=sheet.title,
        )
    return {
        (row, column): it for row, line in enumerate(rows) for column, it in enumerate(line) if it not in (None, "")
    }


def _format(book: Workbook, sheet: Sheet, formats: object) -> None:
    if not isinstance(formats, dict):
        raise BadInput(f"the formats of the sheet {sheet.title!r} must map ranges to formats", culprit=sheet.title)
    lines = sheet.record["values"] if isinstance(sheet.record["values"], list) else []
    book.grow(sheet, Area(0, 0, len(lines), max((len(it) for it in lines if isinstance(it, list)), default=0)))
    for text, given in formats.items():
        if not (area := parse_area(text)):
            raise BadInput(f"{text!r} is no range such as B2:B9", culprit=text)
        new, area = stored("CellFormat", TYPES.read("CellFormat", given, "formats")), area.common(sheet.area)
        Styles(sheet, area).change(area, partial(_with_format, new))


def _with_format(new: Json, style: Json) -> Json:
    return style | {"userEnteredFormat": style.get("userEnteredFormat", {}) | new}
