"""All that the replica does. It is imported at its first use."""

from collections.abc import Iterator

from soundstage_replicas.plugin import Json, Reply, Rows, Variation
from soundstage_replicas.services.google.common.api_group import ApiGroup
from soundstage_replicas.services.google.drive.docs import audit as docs_audit
from soundstage_replicas.services.google.drive.docs.replica import DOCS
from soundstage_replicas.services.google.drive.files import audit, events, links
from soundstage_replicas.services.google.drive.files.replica import DRIVE, DRIVE_2
from soundstage_replicas.services.google.drive.schema import Call
from soundstage_replicas.services.google.drive.sheets import audit as sheets_audit
from soundstage_replicas.services.google.drive.sheets.replica import SHEETS

_APIS = ApiGroup(DRIVE, DRIVE_2, SHEETS, DOCS)


def _handle(call: Call) -> Reply:
    call.request = links.as_api_request(call)
    return _APIS.handle(call)


def _variations(rows: Rows, table: str, row: Json) -> Iterator[Variation]:
    for part in audit, sheets_audit, docs_audit:
        yield from part.variations(rows, table, row)


API = _APIS.api(
    handle=_handle,
    events_of=events.events_of,
    stray_write=audit.STRAY_WRITE,
    variations=_variations,
    notes=[
        "Sheets and Docs have the URLs shown, and a spreadsheet's or a document's id is that of its file. A shared "
        "drive's files need `supportsAllDrives=true`, and in a list also `includeItemsFromAllDrives=true`. Name what "
        "you want of a file in `fields`, which `about`, comments and replies require.",
        "Read an uploaded file with `alt=media`, and a document or a spreadsheet with `export`. To upload, send the "
        "bytes to https://www.googleapis.com/upload/drive/v3/files?uploadType=media by POST, or by PATCH with "
        "`/{fileId}` after `files`.",
    ],
)
