"""Where a file is. The API and the grader both read this."""

from collections.abc import Iterator

from soundstage_replicas.plugin import Database, Json, Row
from soundstage_replicas.services.google.drive.kinds import FOLDER, Tables

MAX_DEPTH = 100  # of folders, as at Google


def parent_of(tables: Tables, file: Json) -> Json | None:
    return tables.get("drive_files", file["parent_id"]) if file["parent_id"] else None


def upwards(tables: Tables, file: Json) -> Iterator[Json]:
    """The file, and then each folder above it."""
    current: Json | None = file
    for _ in range(MAX_DEPTH + 1):
        if current is None:
            return
        yield current
        current = parent_of(tables, current)


def levels_below(db: Database, folder: Row) -> Iterator[list[Row]]:
    """What is in it, then what is in those, and so on."""
    level = [folder]
    while level := [
        child for it in level if it["mime_type"] == FOLDER for child in db.find("drive_files", parent_id=it["id"])
    ]:
        yield level


def below(db: Database, folder: Row) -> list[Row]:
    return [it for level in levels_below(db, folder) for it in level]


def is_shared_drive(file: Json) -> bool:
    return bool(file["drive_id"] == file["id"])


def is_in_trash(tables: Tables, file: Json) -> bool:
    return any(it["is_trashed"] for it in upwards(tables, file))


def path_of(tables: Tables, file: Json) -> str:
    """Such as `Finance/2026/Budget`. It starts with the name of a shared drive, but not with My Drive."""
    return "/".join(reversed([it["name"] for it in upwards(tables, file)]))
