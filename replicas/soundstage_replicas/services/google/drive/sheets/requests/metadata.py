"""Requests about developer metadata."""

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.common.errors import invalid_argument
from soundstage_replicas.services.google.drive.sheets import data_filters, objects
from soundstage_replicas.services.google.drive.sheets.grid import Sheet
from soundstage_replicas.services.google.drive.sheets.requests.registry import needed, request
from soundstage_replicas.services.google.drive.sheets.shapes import TYPES, masked
from soundstage_replicas.services.google.drive.sheets.views import object_view
from soundstage_replicas.services.google.drive.sheets.workbook import Workbook


@request("createDeveloperMetadata")
def create_developer_metadata(book: Workbook, body: Json) -> Json:
    record = objects.add(book, data_filters.KIND, *_metadata(book, needed(body, "developerMetadata")))
    return {"developerMetadata": object_view(book, record)}


@request("updateDeveloperMetadata")
def update_developer_metadata(book: Workbook, body: Json) -> Json:
    given, paths = needed(body, "developerMetadata"), TYPES.mask("DeveloperMetadata", body.get("fields"))
    found = {
        it["id"]: it
        for data_filter in body.get("dataFilters", ())
        for it in data_filters.metadata_of(book, data_filter)
    }
    views = []
    for record in found.values():
        spec = masked("DeveloperMetadata", record["spec"], given, [it for it in paths if it != ("metadataId",)])
        sheet, spec = _metadata(book, spec)
        views.append(object_view(book, book.db.update(record, sheet_key=sheet and sheet.key, spec=spec)))
    return {"developerMetadata": views} if views else {}


@request("deleteDeveloperMetadata")
def delete_developer_metadata(book: Workbook, body: Json) -> Json:
    found = data_filters.metadata_of(book, needed(body, "dataFilter"))
    for it in found:
        book.db.delete(it)
    return {"deletedDeveloperMetadata": [object_view(book, it) for it in found]} if found else {}


def _metadata(book: Workbook, given: Json) -> tuple[Sheet | None, Json]:
    if not given.get("metadataKey") or given.get("visibility") not in ("DOCUMENT", "PROJECT"):
        raise invalid_argument("A metadata key and a visibility must be specified.")
    location = data_filters.located(book, given.get("location", {}))
    sheet_id = location.get("dimensionRange", location).get("sheetId")
    return None if sheet_id is None else book.sheet(sheet_id), given | {"location": location}
