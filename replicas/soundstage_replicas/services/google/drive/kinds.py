"""The kinds of file that are Google's own, and what can read them."""

from collections.abc import Sequence
from typing import Protocol

from soundstage_replicas.plugin import Json

PREFIX = "application/vnd.google-apps."
FOLDER, SHORTCUT = f"{PREFIX}folder", f"{PREFIX}shortcut"
SPREADSHEET, DOCUMENT = f"{PREFIX}spreadsheet", f"{PREFIX}document"


class Tables(Protocol):
    """A request's database, or the grader's rows as they were at some step."""

    def get(self, table: str, *key: object) -> Json | None: ...

    def find(self, table: str, /, **equal: object) -> Sequence[Json]: ...


def file_name(tables: Tables, row: Json) -> str | None:
    """That of the file which a row belongs to."""
    file = tables.get("drive_files", row["file_id"])
    return file["name"] if file else None
