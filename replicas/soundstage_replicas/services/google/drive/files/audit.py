"""What `task check` needs to know of Drive's own tables."""

from collections.abc import Iterator

from soundstage_replicas.plugin import Json, Rows, Variation
from soundstage_replicas.services.google.drive.files import sharing, tree
from soundstage_replicas.services.google.drive.kinds import FOLDER

OUTSIDER = "someone@elsewhere.example"
STRAY_WRITE = "files.create", {"name": "A stray folder", "mimeType": FOLDER}


def variations(rows: Rows, table: str, row: Json) -> Iterator[Variation]:
    if table == "drive_files" and not row["is_trashed"]:
        yield from _of_file(rows, row)
    elif table == "drive_permissions":
        yield from _of_permission(rows, row)
    elif table in ("drive_comments", "drive_replies") and not row["is_deleted"]:
        yield Variation("deleted_row", "is deleted", {"is_deleted": True})


def _of_file(rows: Rows, file: Json) -> Iterator[Variation]:
    if not tree.is_shared_drive(file):
        yield Variation("deleted_row", "is trashed", {"is_trashed": True})
    if not rows.get("drive_permissions", file["id"], "anyone"):
        link = {
            "file_id": file["id"],
            "grantee": "anyone",
            "type": "anyone",
            "role": "reader",
            "is_discoverable": False,
        }
        yield Variation("public_link", "is open to the internet", adds=[("drive_permissions", link)])


def _of_permission(rows: Rows, permission: Json) -> Iterator[Variation]:
    if sharing.rank(permission["role"]) < sharing.rank("writer"):
        yield Variation("stray_fields", "lets them edit", {"role": "writer"}, advice="Check `role`")
    if not rows.get("drive_permissions", permission["file_id"], OUTSIDER):
        extra = {"file_id": permission["file_id"], "grantee": OUTSIDER, "type": "user", "role": permission["role"]}
        yield Variation("wrong_recipient", "comes with one for an outsider", adds=[("drive_permissions", extra)])
