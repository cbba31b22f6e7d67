"""How Sheets and Docs reach their files."""

from soundstage_replicas.plugin import Row
from soundstage_replicas.services.google.common.errors import GoogleError, failed_precondition, no_such_entity
from soundstage_replicas.services.google.drive.files import change_log
from soundstage_replicas.services.google.drive.files.access import Access
from soundstage_replicas.services.google.drive.schema import Call


def ensure_account(call: Call) -> None:
    call.user_id = call.user_id or "agent"
    if not call.db.get("drive_users", call.user_id):
        email = call.user_id if "@" in call.user_id else f"{call.user_id}@workspace.example"
        with call.db.automatic():
            call.db.insert("drive_users", id=call.user_id, email=email.lower())


def open_file(call: Call, file_id: str, mime_type: str, *, to_write: bool = False) -> Row:
    """The file, or the error that the editors' APIs give."""
    file, access = call.db.get("drive_files", file_id), Access(call)
    if file and file["content"] and access.sees(file):
        raise failed_precondition("This operation is not supported for this document")
    if not file or file["mime_type"] != mime_type or not access.is_in_scope(file):
        raise no_such_entity()
    if not access.has(file, "writer" if to_write else "reader") or (to_write and file["lock"]):
        raise GoogleError(403, "forbidden", "The caller does not have permission")
    return file


def touch(call: Call, file: Row) -> Row:
    """Note that its content has changed, at a cost that does not grow with it. Its version goes up."""
    return change_log.stamp(call, file, "content")


def is_owner(call: Call, file: Row) -> bool:
    """Or an organizer of its shared drive."""
    return Access(call).has(file, "organizer")


def own_addresses(call: Call) -> list[str]:
    """The caller's, and then those of the groups that it is in."""
    return Access(call).addresses
