"""Copying a whole sheet."""

from itertools import chain, count

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.drive.sheets import objects
from soundstage_replicas.services.google.drive.sheets.entering import check_room
from soundstage_replicas.services.google.drive.sheets.grid import Sheet
from soundstage_replicas.services.google.drive.sheets.limits import MAX_TITLE_CHARACTERS
from soundstage_replicas.services.google.drive.sheets.shapes import PLACES, mapped
from soundstage_replicas.services.google.drive.sheets.workbook import Workbook

_COPIED = "frozen_rows", "frozen_columns", "settings", "row_keys", "column_keys"
_NOT_COPIED = "namedRange", "protectedRange"


def unused_title(book: Workbook, title: str) -> str:
    title = title[: MAX_TITLE_CHARACTERS - 4]
    return next(it for it in chain([title], (f"{title} {number}" for number in count(2))) if not book.titled(it))


def copy_sheet(source: Workbook, sheet: Sheet, book: Workbook, title: str, sheet_id: int | None = None) -> Sheet:
    """From one spreadsheet to the end of the same, or of another."""
    cells = sheet.cells()
    check_room(book, len(cells))
    copy = book.add_sheet(title, len(sheet.rows), len(sheet.columns), sheet_id)
    copy.update(**{it: sheet.record[it] for it in _COPIED})
    copy.enter(dict(sorted(cells.items())))
    for it in source.db.find("drive_formats", sheet_key=sheet.key):
        book.work.write(1)
        book.db.insert("drive_formats", **it | {"sheet_key": copy.key, "file_id": book.file["id"]})
    for it in source.db.select(objects.TABLE, "WHERE sheet_key = ? ORDER BY position", sheet.key):
        if it["kind"] not in _NOT_COPIED:
            objects.add(book, it["kind"], copy, _on_copy(it["kind"], it["spec"], sheet, copy))
    return copy


def _on_copy(kind: str, spec: Json, sheet: Sheet, copy: Sheet) -> Json:
    def change(of_type: str, fields: Json) -> Json:
        is_here = of_type in (*PLACES, "DeveloperMetadataLocation") and fields.get("sheetId") == sheet.id
        return fields | {"sheetId": copy.id} if is_here else fields

    if not (known := objects.KINDS.get(kind)):
        return spec
    return {name: it for name, it in mapped(known.type, spec, change).items() if name != known.id}
