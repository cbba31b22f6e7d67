"""The row of a new file."""

from string import ascii_letters, digits

from soundstage_replicas.plugin import Row
from soundstage_replicas.services.google.drive.files import change_log
from soundstage_replicas.services.google.drive.kinds import FOLDER, PREFIX, SHORTCUT
from soundstage_replicas.services.google.drive.schema import Call

ID_ALPHABET = f"{ascii_letters}{digits}-_"


def new_id(call: Call, mime_type: str = "") -> str:
    is_of_an_editor = mime_type.startswith(PREFIX) and mime_type not in (FOLDER, SHORTCUT)
    return f"1{call.ids.text(ID_ALPHABET, 43 if is_of_an_editor else 32)}"


def insert_file(call: Call, name: str, mime_type: str, /, **columns: object) -> Row:
    """Unless the `columns` say otherwise, it is at the top of the caller's My Drive."""
    stamps = {"created_at": call.now, "modified_at": call.now, "modified_by": call.user_id}
    usual = {"id": columns.get("id") or new_id(call, mime_type), "owner_id": call.user_id, "app_user_id": call.user_id}
    file = call.db.insert("drive_files", name=name, mime_type=mime_type, **usual | stamps | columns)
    change_log.log(call, file, "add")
    return file
