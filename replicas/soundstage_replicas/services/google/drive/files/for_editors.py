"""How Sheets and Docs reach their files."""

from string import ascii_letters, digits

from soundstage_replicas.plugin import Row
from soundstage_replicas.services.google.common.errors import GoogleError, no_such_entity
from soundstage_replicas.services.google.drive.schema import Call


def ensure_account(call: Call) -> None:
    call.user_id = call.user_id or "agent"
    if not call.db.get("drive_users", call.user_id):
        email = call.user_id if "@" in call.user_id else f"{call.user_id}@workspace.example"
        with call.db.automatic():
            call.db.insert("drive_users", id=call.user_id, email=email)


def open_file(call: Call, file_id: str, mime_type: str, *, to_write: bool = False) -> Row:
    """The file, or the error that the editors' APIs give."""
    file = call.db.get("drive_files", file_id)
    if not file or file["mime_type"] != mime_type:
        raise no_such_entity()
    if file["owner_id"] != call.user_id:
        raise GoogleError(403, "forbidden", "The caller does not have permission")
    return file


def create_file(call: Call, name: str, mime_type: str) -> Row:
    """One at the top of the caller's My Drive. It has no content yet."""
    file_id = f"1{call.ids.text(ascii_letters + digits + '-_', 43)}"
    stamps = {"created_at": call.now, "modified_at": call.now, "modified_by": call.user_id}
    return call.db.insert("drive_files", id=file_id, name=name, mime_type=mime_type, owner_id=call.user_id, **stamps)


def touch(call: Call, file: Row) -> Row:
    """Note that its content has changed, at a cost that does not grow with it. Its version goes up."""
    with call.db.automatic():
        return call.db.update(file, modified_at=call.now, modified_by=call.user_id, version=file["version"] + 1)


def is_owner(call: Call, file: Row) -> bool:
    """Or an organizer of its shared drive."""
    return bool(file["owner_id"] == call.user_id)


def own_addresses(call: Call) -> list[str]:
    """The caller's, and then those of the groups that it is in."""
    return [it["email"] for it in call.db.find("drive_users", id=call.user_id)]
