"""What the log of changes means to one user: each file once, as it is now or as removed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.google.common.cpu_limit import check_time_left
from soundstage_replicas.services.google.drive.files import tree
from soundstage_replicas.services.google.drive.files.access import Access
from soundstage_replicas.services.google.drive.files.api import Scoped
from soundstage_replicas.services.google.drive.files.change_log import PASSED_DOWN


class Filters(Scoped):
    include_removed: bool = True
    restrict_to_my_drive: bool = False


@dataclass
class Change:
    """`entries` are the rows of the log that bear on the file, and `file` is None if the user has lost it."""

    file_id: str
    entries: list[Json] = field(default_factory=list)
    file: Row | None = None

    @property
    def place(self) -> Json:
        """Where the file is, or where it last was."""
        return self.file or next(it["former"] for it in reversed(self.entries) if it["former"])

    @property
    def is_of_a_drive(self) -> bool:
        return bool(self.place["drive_id"] == self.file_id)


def changes_in(access: Access, entries: Sequence[Json]) -> Iterator[Change]:
    """In the order of their last entries."""
    for change in sorted(_by_file(access, entries), key=lambda it: (it.entries[-1]["id"], it.file_id)):
        check_time_left()
        file = access.call.db.get("drive_files", change.file_id)
        if file and access.role(file):
            if access.is_in_scope(file):
                change.file = file
                yield change
        elif any(it["former"] and access.grantees.intersection(it["former"]["grantees"]) for it in change.entries):
            yield change


def _by_file(access: Access, entries: Sequence[Json]) -> list[Change]:
    db, found, reached = access.call.db, dict[str, Change](), dict[str, list[str]]()
    for entry in (it for it in entries if it["kind"] != "personal" or it["user_id"] == access.call.user_id):
        check_time_left()
        file_id, is_passed_down = entry["file_id"], entry["kind"] in PASSED_DOWN
        if is_passed_down and file_id not in reached:
            reached[file_id] = [it["id"] for top in db.find("drive_files", id=file_id) for it in tree.below(db, top)]
        for it in file_id, *(reached[file_id] if is_passed_down else ()):
            found.setdefault(it, Change(it)).entries.append(entry)
    return list(found.values())


def passes(access: Access, change: Change, filters: Filters) -> bool:
    place, file = change.place, change.file
    if place["is_app_data"] not in filters.app_data_values:
        return False
    if place["drive_id"] != filters.drive and (filters.drive or not filters.includes_drives):
        return False
    if file is None:
        return filters.include_removed
    if filters.restrict_to_my_drive:
        return any(it["owner_id"] == access.call.user_id for it in tree.upwards(access.call.db, file))
    return access.is_listed(file)
