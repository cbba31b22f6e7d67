"""The tables of the files, and of what Sheets and Docs keep in theirs."""

from datetime import datetime
from pathlib import Path
from pkgutil import resolve_name

from soundstage_replicas import plugin
from soundstage_replicas.plugin import Contents, Database, Document, Schema
from soundstage_replicas.services.google.common import schema as common
from soundstage_replicas.services.google.common import uploads
from soundstage_replicas.services.google.drive.docs import tables as docs
from soundstage_replicas.services.google.drive.files import tables as files
from soundstage_replicas.services.google.drive.sheets import tables as sheets

Call = plugin.Call[Document]

_PARTS = "files", "sheets", "docs"


def _complete_seed(db: Database, contents: Contents, now: datetime | None) -> None:
    """What does this is slow to import, and a template is seldom built."""
    for part in _PARTS:
        resolve_name(f"{__package__}.{part}.seeding:complete")(db, contents, now)


_DDL = [(Path(__file__).parent / it / "schema.sql").read_text(encoding="utf-8") for it in (*_PARTS, "sheets/formulas")]

SCHEMA = Schema(
    "\n".join((*_DDL, common.DDL, uploads.DDL)),
    bookkeeping={*files.BOOKKEEPING, *sheets.BOOKKEEPING, *docs.BOOKKEEPING, uploads.SESSIONS, *common.TABLES},
    bookkeeping_rows=docs.BOOKKEEPING_ROWS,
    stamps=files.STAMPS | sheets.STAMPS | docs.STAMPS,
    soft_deleted=files.SOFT_DELETED,
    on_seed=_complete_seed,
    semantics=files.SEMANTICS | sheets.SEMANTICS | docs.SEMANTICS,
    displays=files.DISPLAYS | sheets.DISPLAYS | docs.DISPLAYS,
)
