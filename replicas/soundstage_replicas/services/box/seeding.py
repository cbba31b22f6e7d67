"""What turning a Box seed into a template needs to know."""

from datetime import datetime
from pathlib import Path

from soundstage_replicas.plugin import Database, Seed, parse_time

# The seed names the first folder, which may hold Git LFS pointers. The second has the same files.
_NAMED_FOLDER, _REAL_FOLDER = "examples/box/seeds/filesystem/", "backend/seeds/box/filesystem/"


def newest_time(db: Database) -> datetime | None:
    times = "SELECT modified_at AS at FROM box_files UNION SELECT created_at FROM box_users"
    newest = db.value(f"SELECT max(at) FROM ({times})")
    return parse_time(newest) if newest else None


def missing_contents(db: Database) -> list[str]:
    names = db.query(
        """SELECT DISTINCT file.name FROM box_files file
           LEFT JOIN box_file_versions version ON version.file_id = file.id
           LEFT JOIN box_file_contents stored ON stored.version_id = version.id
           WHERE stored.content IS NULL ORDER BY 1"""
    )
    return [f"{name} has no bytes, or only a Git LFS pointer; downloading it will be a gap" for (name,) in names]


def from_agent_diff(seed: Seed, checkout: Path) -> Seed:
    contents = seed.tables.setdefault("box_file_contents", [])
    for version in seed.tables.get("box_file_versions", []):
        named = str(version.pop("local_path", ""))
        copies = ((checkout / it).resolve() for it in (named.replace(_NAMED_FOLDER, _REAL_FOLDER), named))
        if path := next((it for it in copies if it.is_file() and it.is_relative_to(checkout.resolve())), None):
            contents.append({"id": version.get("id"), "version_id": version.get("id"), "content": {"path": str(path)}})
    return seed
