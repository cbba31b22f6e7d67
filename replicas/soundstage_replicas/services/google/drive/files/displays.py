"""How the rows of Drive's own tables are shown to people."""

from soundstage_replicas.plugin import Display, Json, Label, Rows
from soundstage_replicas.services.google.drive.kinds import DOCUMENT, FOLDER, SHORTCUT, SPREADSHEET

_KINDS = {FOLDER: "folder", SHORTCUT: "shortcut", DOCUMENT: "Google Doc", SPREADSHEET: "Google Sheet"}
_ROLES = {"reader": "viewer", "writer": "editor", "fileOrganizer": "content manager", "organizer": "manager"}


def _grantee(rows: Rows, grantee: str) -> str:
    if grantee == "anyone":
        return "anyone with the link"
    return grantee if "@" in grantee else f"everyone at {grantee}"


def _revision(rows: Rows, revision: Json) -> str:
    return str(revision["revision"])


_ON_FILE = Label.place("file", "on {}", "drive_files")
_FILE = {"file": "file_id"}

DISPLAYS = {
    "drive_users": Display(time_zone="time_zone"),
    "drive_groups": Display(noun="group", title="email"),
    "drive_files": Display(
        noun="file",
        kinds={"target_id": "shortcut"},
        title="name",
        body="text",
        labels={
            "parent_id": Label.place("folder", "in the folder {}"),
            "name": Label("name", "named {}"),
            "mime_type": Label("type", "of the type {}", read=lambda rows, it: _KINDS.get(it, it)),
            "description": Label("description"),
            "target_id": Label("target", "leading to {}", tables=("drive_files",)),
            "properties": Label("properties"),
        },
        aliases={"folder": "parent_id", "content": "text"},
    ),
    "drive_permissions": Display(
        noun="permission",
        labels={
            "grantee": Label("grantee", "for {}", is_place=True, read=_grantee),
            "file_id": _ON_FILE,
            "role": Label("role", "as {}", read=lambda rows, it: _ROLES.get(it, it)),
            "expires_at": Label("expiry", "until {}"),
        },
        aliases=_FILE,
    ),
    "drive_notices": Display(
        noun="note",
        body="message",
        labels={"grantee": Label.place("reader", "to {}"), "file_id": _ON_FILE},
        aliases=_FILE,
    ),
    "drive_stars": Display(noun="star", labels={"file_id": _ON_FILE}, aliases=_FILE),
    "drive_comments": Display(
        noun="comment",
        body="content",
        author="author_id",
        time="created_at",
        labels={"file_id": _ON_FILE, "quoted_text": Label("quotation", "about {}"), "is_resolved": Label("resolved")},
        aliases=_FILE,
    ),
    "drive_replies": Display(
        noun="reply",
        body="content",
        author="author_id",
        time="created_at",
        labels={"comment_id": Label.place("comment", "to {}"), "action": Label("action")},
    ),
    "drive_revisions": Display(
        noun="earlier version", name=_revision, labels={"file_id": Label.place("file", "of {}")}, aliases=_FILE
    ),
    "drive_channels": Display(noun="watch channel"),
}
