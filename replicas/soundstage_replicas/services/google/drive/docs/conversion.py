"""What Drive needs of Docs. The module of each format is slow to import, so that waits for its first use."""

from importlib import import_module

from soundstage_replicas.plugin import Row, file_text
from soundstage_replicas.services.google.common.errors import Lacking, invalid_argument
from soundstage_replicas.services.google.drive.docs.api import start
from soundstage_replicas.services.google.drive.docs.model import MAX_CHARACTERS, Document, Tab
from soundstage_replicas.services.google.drive.docs.storage.documents import Stored
from soundstage_replicas.services.google.drive.editor import Editor
from soundstage_replicas.services.google.drive.schema import Call

WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
MAX_MARKUP_BYTES = 16 * MAX_CHARACTERS

_FORMATS = {
    "text/plain": "text",
    "text/markdown": "markdown",
    "text/x-markdown": "markdown",
    "text/html": "html",
    WORD: "word",
}
_EXPORTS = {**_FORMATS, "application/pdf": "pdf"}
_LACKING_EXPORTS = (
    "application/rtf",
    "application/vnd.oasis.opendocument.text",
    "application/epub+zip",
    "application/zip",
)
_TABLES = "drive_document_revisions", "drive_tabs", "drive_paragraphs", "drive_document_objects"


def _load(call: Call, file: Row, data: bytes, media_type: str) -> None:
    read = import_module(f"{__package__}.importing.{_FORMATS[media_type]}").read
    if media_type != WORD and len(data) > MAX_MARKUP_BYTES:
        raise invalid_argument(f"A document can hold at most {MAX_CHARACTERS:,} characters.")
    source = data if media_type == WORD else file_text(data).replace("\r", "\n")
    tab: Tab = read(source, call.ids)
    stored = Stored(call.db, file["id"])
    # The first tab is still itself, and its named ranges go only because their content does.
    first = stored.document.children(None)[0]
    tab.id, tab.title, tab.icon, tab.ranges = first.id, first.title, first.icon, first.ranges
    tab.page_style, tab.named_styles = first.page_style, first.named_styles
    stored.save(Document([tab]), call.ids)


def _export(call: Call, file: Row, media_type: str) -> bytes:
    if media_type not in _EXPORTS:
        raise Lacking(f"Exporting a document as {media_type}")
    write = import_module(f"{__package__}.exporting.{_EXPORTS[media_type]}").write
    return bytes(write(Stored(call.db, file["id"]).document, file["name"]))


def _copy(call: Call, source: Row, target: Row) -> None:
    """The rows keep their ids, so that links to headings still hold."""
    for table in _TABLES:
        for row in call.db.find(table, file_id=source["id"]):
            call.db.insert(table, **row | {"file_id": target["id"]})


EDITOR = Editor(
    start=start, imports=tuple(_FORMATS), load=_load, exports=(*_EXPORTS, *_LACKING_EXPORTS), export=_export, copy=_copy
)
