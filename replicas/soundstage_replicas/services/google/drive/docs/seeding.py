"""Completing a seed."""

from datetime import datetime

from soundstage_replicas.plugin import BadInput, Contents, Database, Ids, Row
from soundstage_replicas.services.google.common.errors import GoogleError
from soundstage_replicas.services.google.drive.docs import resource
from soundstage_replicas.services.google.drive.docs.defaults import NAMED_STYLES
from soundstage_replicas.services.google.drive.docs.model import FIRST_TAB, Document, Tab
from soundstage_replicas.services.google.drive.docs.storage.documents import Stored
from soundstage_replicas.services.google.drive.kinds import DOCUMENT


def complete(db: Database, contents: Contents, now: datetime | None) -> None:
    """Turn each document's `markdown` into rows. One that has neither is blank."""
    for table in "drive_tabs", "drive_paragraphs", "drive_document_objects":
        for file in db.select("drive_files", f"WHERE mime_type != ? AND id IN (SELECT file_id FROM {table})", DOCUMENT):
            raise BadInput(f"{table} has rows of {file['name']!r}, which is no {DOCUMENT}", culprit=file["id"])
    for file in db.select("drive_files", "WHERE mime_type = ? OR markdown IS NOT NULL ORDER BY rowid", DOCUMENT):
        if file["mime_type"] != DOCUMENT:
            raise _problem(file, f"only a file whose mime_type is {DOCUMENT} can have `markdown`")
        if not db.value("SELECT 1 FROM drive_paragraphs WHERE file_id = ?", file["id"]):
            _write(db, file)
        elif file["markdown"] is None:
            _check(db, file)
        else:
            raise _problem(file, "give `markdown` or rows of drive_paragraphs, not both")


def _write(db: Database, file: Row) -> None:
    stored, ids = Stored(db, file["id"]), Ids(file["id"], 0)
    document = stored.document if stored.document.tabs else Document()
    try:
        if file["markdown"]:
            from soundstage_replicas.services.google.drive.docs.importing import markdown  # slow to import

            document.tabs[0].segments = markdown.read(file["markdown"], ids).segments
        stored.save(document, ids)
    except GoogleError as error:
        raise _problem(file, error.message) from None
    db.update(file, markdown=None)


def _check(db: Database, file: Row) -> None:
    """Rows that a person wrote or edited must not fail a request later."""
    if not db.first("drive_tabs", file_id=file["id"]):
        db.insert("drive_tabs", file_id=file["id"], id=FIRST_TAB, title=Tab.title)
    try:
        document = Stored(db, file["id"]).document
        document.check_size()
        resource.tabs(document)
    except GoogleError as error:
        raise _problem(file, error.message) from None
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise _problem(file, f"its rows of drive_paragraphs make no document ({error!r})") from None
    tabs = {it.id for it, _ in document.walk()}
    for row in db.find("drive_paragraphs", file_id=file["id"]):
        if row["tab_id"] not in tabs or "\n" in row["text"]:
            raise _problem(file, f"the paragraph {row['id']!r} must be one line, in a tab that the document has")
        if row["style"] not in NAMED_STYLES:
            raise _problem(file, f"the style of a paragraph is one of {', '.join(NAMED_STYLES)}")


def _problem(file: Row, text: str) -> BadInput:
    return BadInput(f"the file {file['name']!r}: {text}", culprit=file["id"])
