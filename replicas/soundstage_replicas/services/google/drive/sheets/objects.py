"""What a spreadsheet holds besides its cells: merges, named and protected ranges, filters, charts and so on."""

from collections.abc import Iterator
from typing import NamedTuple

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.google.common.errors import invalid_argument
from soundstage_replicas.services.google.drive.sheets.areas import Area, area_of
from soundstage_replicas.services.google.drive.sheets.grid import Sheet
from soundstage_replicas.services.google.drive.sheets.limits import MAX_OBJECTS
from soundstage_replicas.services.google.drive.sheets.workbook import Workbook

TABLE = "drive_sheet_objects"


class Kind(NamedTuple):
    type: str  # of its spec
    listed_as: str  # in a Sheet
    id: str = ""  # the field


KINDS = {
    "merge": Kind("GridRange", "merges"),
    "conditionalFormat": Kind("ConditionalFormatRule", "conditionalFormats"),
    "filterView": Kind("FilterView", "filterViews", "filterViewId"),
    "protectedRange": Kind("ProtectedRange", "protectedRanges", "protectedRangeId"),
    "basicFilter": Kind("BasicFilter", "basicFilter"),
    "chart": Kind("EmbeddedChart", "charts", "chartId"),
    "bandedRange": Kind("BandedRange", "bandedRanges", "bandedRangeId"),
    "developerMetadata": Kind("DeveloperMetadata", "developerMetadata", "metadataId"),
    "rowGroup": Kind("DimensionGroup", "rowGroups"),
    "columnGroup": Kind("DimensionGroup", "columnGroups"),
    "namedRange": Kind("NamedRange", "", "namedRangeId"),
}


def add(book: Workbook, kind: str, sheet: Sheet | None, spec: Json) -> Row:
    """After the others of its kind. It gets an id if its kind has one."""
    sql = f"SELECT count(*), coalesce(max(position) + 1, 0) FROM {TABLE} WHERE file_id = ? AND kind = ?"
    ((count, position),) = book.db.query(sql, book.file["id"], kind)
    if count >= MAX_OBJECTS:
        raise invalid_argument(f"A spreadsheet can have at most {MAX_OBJECTS} objects of the kind {kind}.")
    if field := kind in KINDS and KINDS[kind].id:
        if spec.get(field) and _with_id(book, kind, spec[field]):
            raise invalid_argument(f"A {kind} with the id {spec[field]} already exists.")
        spec = {**spec, field: spec.get(field) or (str(book.new_id()) if kind == "namedRange" else book.new_id())}
    book.work.write(1 + count // 500)
    place = {"file_id": book.file["id"], "sheet_key": sheet and sheet.key, "kind": kind, "position": position}
    return book.db.insert(TABLE, id=book.new_id(14), **place, spec=spec)


def existing(book: Workbook, kind: str, object_id: object) -> Row:
    if found := _with_id(book, kind, object_id):
        return found
    raise invalid_argument(f"No {kind} with id: {str(object_id or 0)[:100]}")


def _with_id(book: Workbook, kind: str, object_id: object) -> Row | None:
    return next((it for it in book.objects(kind) if it["spec"][KINDS[kind].id] == object_id), None)


def sheet_of(book: Workbook, record: Row) -> Sheet:
    return next(it for it in book.sheets if it.key == record["sheet_key"])


def may_edit(book: Workbook, protection: Json) -> bool:
    editors = protection.get("editors", {})
    listed = {it.casefold() for it in (*editors.get("users", ()), *editors.get("groups", ()))}
    is_open = protection.get("warningOnly") or editors.get("domainUsersCanEdit")
    return bool(book.is_owner or is_open or not listed.isdisjoint(book.editor))


def check_editable(book: Workbook, sheet: Sheet, area: Area) -> None:
    for spec in _binding(book, sheet):
        touched = area_of(spec["range"]).common(area).common(sheet.area)
        if touched.size and not any(area_of(it).covers(touched) for it in spec.get("unprotectedRanges", ())):
            raise invalid_argument(
                "You are trying to edit a protected cell or object. Please contact the spreadsheet owner to remove "
                "protection if you need to edit."
            )


def _binding(book: Workbook, sheet: Sheet) -> Iterator[Json]:
    for it in () if book.is_owner else book.objects("protectedRange", sheet):
        if not may_edit(book, it["spec"]):
            yield it["spec"]
