"""Noting what happens to a file: in its stamps, and in the log that changes.list and the channels read."""

from typing import Literal

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.google.drive.files import sharing
from soundstage_replicas.services.google.drive.schema import Call

# A `personal` one, such as a star, concerns only the user who made it.
Kind = Literal["add", "content", "properties", "parents", "permissions", "trash", "untrash", "remove", "personal"]
PASSED_DOWN = "parents", "permissions", "trash", "untrash"  # these also change all that is in a folder


def former_state(call: Call, file: Row) -> Json:
    """Taken before a change by which someone may lose the file, so that they can be told."""
    grantees = sorted({it["grantee"] for it in sharing.grants(call.db, file) if it["is_discoverable"] is not False})
    return {"grantees": grantees, **{it: file[it] for it in ("parent_id", "drive_id", "is_app_data")}}


def log(call: Call, file: Row, kind: Kind, former: Json | None = None) -> None:
    with call.db.automatic():
        about = {"user_id": call.user_id, "changed_at": call.now, "former": former}
        call.db.insert("drive_changes", file_id=file["id"], kind=kind, **about)


def stamp(call: Call, file: Row, kind: Kind, former: Json | None = None) -> Row:
    """Log a change, and give the file a new version. Only an edit counts as modifying it."""
    log(call, file, kind, former)
    (current,) = call.db.find("drive_files", id=file["id"])
    stamps: Json = {"version": current["version"] + 1}
    if kind in ("content", "properties"):
        stamps |= {"modified_at": call.now, "modified_by": call.user_id}
    if kind == "content":
        stamps["revision"] = current["revision"] + 1
    with call.db.automatic():
        return call.db.update(current, **stamps)
