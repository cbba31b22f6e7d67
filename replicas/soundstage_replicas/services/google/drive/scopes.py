"""The scopes that the discovery documents of Drive, Sheets and Docs list for each method."""

from typing import Any

from soundstage_replicas.plugin import Call
from soundstage_replicas.services.google.common.scopes import OLDER_NAMES, PREFIX, Scopes, as_listed

FULL, SHEETS, DOCS = f"{PREFIX}drive", f"{PREFIX}spreadsheets", f"{PREFIX}documents"
OWN_FILES, READ_ONLY = f"{FULL}.file", f"{FULL}.readonly"
APP_DATA, METADATA = f"{FULL}.appdata", f"{FULL}.metadata"
WIDEST = FULL, SHEETS, DOCS

_READ = "file meet.readonly readonly"
_READ_METADATA = f"{_READ} metadata metadata.readonly photos.readonly"

# Some methods of Drive, and the scopes that will do besides the full one.
_TABLE = (
    ("about.get", "appdata file metadata metadata.readonly photos.readonly readonly"),
    ("changes.getStartPageToken changes.list changes.watch channels.stop", f"appdata {_READ_METADATA}"),
    ("files.get files.list files.watch revisions.get revisions.list", f"appdata {_READ_METADATA}"),
    ("permissions.get permissions.list", _READ_METADATA),
    ("files.export comments.get comments.list replies.get replies.list", _READ),
    ("comments.create comments.delete comments.update replies.create replies.delete replies.update", "file"),
    ("permissions.create permissions.delete permissions.update", "file"),
    ("files.create files.delete files.generateIds revisions.delete revisions.update", "appdata file"),
    ("files.copy", "appdata file photos.readonly"),
    ("files.update", "appdata file metadata scripts"),
    ("v2.files.update", "appdata apps.readonly file metadata scripts"),
    ("drives.get drives.list", "readonly"),
    ("files.emptyTrash drives.create drives.delete drives.hide drives.unhide drives.update", ""),
)


def _of_editor(own: str, reads: str, writes: str) -> dict[str, tuple[str, ...]]:
    to_write = tuple(sorted((FULL, OWN_FILES, own)))
    to_read = tuple(sorted((*to_write, READ_ONLY, f"{own}.readonly")))
    return dict.fromkeys(reads.split(), to_read) | dict.fromkeys(writes.split(), to_write)


OF_DRIVE = {
    name: (FULL, *sorted(f"{FULL}.{it}" for it in scopes.split())) for names, scopes in _TABLE for name in names.split()
}
OF_DOCS = _of_editor(DOCS, "documents.get", "documents.create documents.batchUpdate")
OF_SHEETS = _of_editor(
    SHEETS,
    "spreadsheets.get spreadsheets.values.get spreadsheets.values.batchGet",
    """spreadsheets.create spreadsheets.batchUpdate spreadsheets.getByDataFilter spreadsheets.sheets.copyTo
    spreadsheets.developerMetadata.get spreadsheets.developerMetadata.search spreadsheets.values.update
    spreadsheets.values.append spreadsheets.values.clear spreadsheets.values.batchUpdate spreadsheets.values.batchClear
    spreadsheets.values.batchGetByDataFilter spreadsheets.values.batchUpdateByDataFilter
    spreadsheets.values.batchClearByDataFilter""",
)
_ALL = Scopes("drive", OF_DRIVE | OF_SHEETS | OF_DOCS)
# They are for what we lack, but a program that asks for one must still be able to sign in.
_OPENING_NOTHING = "activity activity.readonly admin.labels admin.labels.readonly install labels labels.readonly"


def known() -> list[str]:
    return [*_ALL.known(), *OLDER_NAMES, *(f"{FULL}.{it}" for it in _OPENING_NOTHING.split())]


def held(call: Call[Any]) -> set[str] | None:
    """Those of the token that open the method which is being called. None if it was issued with no limit."""
    return None if call.grant.scopes is None else as_listed(call.grant.scopes).intersection(_ALL.of(call.operation))
