"""The scopes that the discovery documents of Drive, Sheets and Docs list for each method."""

from soundstage_replicas.services.google.common.scopes import PREFIX, Scopes

FULL, SHEETS, DOCS = f"{PREFIX}drive", f"{PREFIX}spreadsheets", f"{PREFIX}documents"
OWN_FILES, READ_ONLY = f"{FULL}.file", f"{FULL}.readonly"
WIDEST = FULL, SHEETS, DOCS


def _of_editor(own: str, reads: str, writes: str) -> dict[str, tuple[str, ...]]:
    to_write = tuple(sorted((FULL, OWN_FILES, own)))
    to_read = tuple(sorted((*to_write, READ_ONLY, f"{own}.readonly")))
    return dict.fromkeys(reads.split(), to_read) | dict.fromkeys(writes.split(), to_write)


OF_DRIVE: dict[str, tuple[str, ...]] = {}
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


def known() -> list[str]:
    return Scopes("drive", OF_DRIVE | OF_SHEETS | OF_DOCS).known()
