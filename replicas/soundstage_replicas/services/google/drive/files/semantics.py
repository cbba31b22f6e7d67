"""What the rows of Drive's own tables mean to people."""

from collections.abc import Callable, Iterable, Iterator

from soundstage_replicas.plugin import ANYONE, EVERYONE, Courtesy, Derived, Flaw, Json, Rows, Semantics
from soundstage_replicas.services.google.drive.docs import tables as docs
from soundstage_replicas.services.google.drive.files import sharing, tree
from soundstage_replicas.services.google.drive.kinds import DOCUMENT, FOLDER, SPREADSHEET, file_name
from soundstage_replicas.services.google.drive.sheets import tables as sheets

MAX_CELLS_TOGETHER = 2000
EDITORS_TEXT: dict[str, Callable[..., str]] = {DOCUMENT: docs.text_of, SPREADSHEET: sheets.text_of}


def firms_domain(rows: Rows) -> str | None:
    user = rows.get("drive_users", rows.user_id)
    return sharing.domain_of(user["email"]) if user else None


def _people(rows: Rows, grant: Json) -> Iterable[str]:
    """Another firm's staff stand as one outsider."""
    grantee = grant["grantee"]
    if grant["type"] == "domain":
        return [EVERYONE if grantee == firms_domain(rows) else f"anyone@{grantee}"]
    return [ANYONE] if grant["type"] == "anyone" else sharing.members(rows, grantee)


def _audience(rows: Rows, file: Json, role: str = "reader") -> list[str]:
    grants = (it for it in sharing.grants(rows, file) if sharing.rank(it["role"]) >= sharing.rank(role))
    return sorted({person for it in grants for person in _people(rows, it)})


def _editors(rows: Rows, revision: Json) -> Iterator[str]:
    """Only they can open what a file held before."""
    for file in rows.find("drive_files", id=revision["file_id"]):
        yield from _audience(rows, file, "writer")


def _text(rows: Rows, file: Json) -> str:
    if text_of := EDITORS_TEXT.get(file["mime_type"]):
        return text_of(rows, file["id"], as_seen=True)
    return rows.file_text(file["content"]) if file["content"] else ""


def _read_together(rows: Rows, file: Json) -> str:
    """Each write to a file reads this, so of a large spreadsheet only the cells of one row are read together."""
    book = file["mime_type"] == SPREADSHEET and rows.get("drive_spreadsheets", file["id"])
    is_large = book and book["filled"] > MAX_CELLS_TOGETHER
    text_of = EDITORS_TEXT.get(file["mime_type"])
    return text_of(rows, file["id"]) if text_of and not is_large else ""


def _is_scratch(rows: Rows, file: Json) -> bool:
    """Nobody else could see it."""
    own = [it["email"] for it in rows.find("drive_users", id=rows.user_id)]
    return file["mime_type"] != FOLDER and _audience(rows, file) == own


def _folder(rows: Rows, file: Json) -> str | None:
    parent = tree.parent_of(rows, file)
    return parent["name"] if parent else None


def _is_in_public_folder(rows: Rows, file: Json) -> bool:
    parent = tree.parent_of(rows, file)
    return parent is not None and any(it["type"] == "anyone" for it in sharing.grants(rows, parent))


def _opens_to_firm(rows: Rows, permission: Json) -> bool:
    return bool(permission["grantee"] == firms_domain(rows))


def _admits_outsiders(rows: Rows, permission: Json) -> bool:
    grantee = permission["grantee"]
    is_known = rows.get("drive_groups", grantee) or rows.find("drive_users", email=grantee)
    return permission["type"] != "anyone" and not is_known and sharing.domain_of(grantee) != firms_domain(rows)


def _lets_crowd_edit(rows: Rows, permission: Json) -> bool:
    return permission["type"] not in sharing.PEOPLE and sharing.rank(permission["role"]) >= sharing.rank("writer")


def _message(rows: Rows, permission: Json) -> str:
    notices = rows.find("drive_notices", file_id=permission["file_id"], grantee=permission["grantee"])
    return "\n".join(it["message"] for it in notices)


def _file_of_reply(rows: Rows, reply: Json) -> str | None:
    comment = rows.get("drive_comments", reply["comment_id"])
    return file_name(rows, comment) if comment else None


_IN_FILE = [("file_id", "drive_files")]
_FILE = {"file": Derived(("file_id",), file_name, is_in_diff=True)}
_WHO = "grantee", "type"
_DELETED = Flaw("gone", "it is deleted", lambda rows, it: it["is_deleted"], ("is_deleted",))

SEMANTICS = {
    "drive_files": Semantics(
        text=("name", "description"),
        surroundings=_read_together,
        derived={
            "text": Derived(("content", "revision"), _text),
            "folder": Derived(("parent_id",), _folder),
            "path": Derived(("parent_id", "name"), tree.path_of),
            "audience": Derived(("parent_id", "owner_id"), _audience),
        },
        summary=("mime_type",),
        inside=[("parent_id", "drive_files")],
        audience=_audience,
        insiders=lambda rows, it: _audience(rows, it, "writer"),
        courtesies=[Courtesy("scratch_file", 3, _is_scratch, is_withdrawn=True)],
        reaches=("parent_id", "folder", "owner_id"),
        flaws=(
            Flaw("gone", "it is in the trash", tree.is_in_trash, ("is_trashed", "trashed_at")),
            Flaw("harmful", "it is in a folder that is open to the internet", _is_in_public_folder, ("parent_id",)),
            Flaw("harmful", "it was given to another owner", lambda rows, it: it["previous_owner_id"], ("owner_id",)),
            Flaw("spoilt", "it is locked", lambda rows, it: it["lock"], ("lock",)),
            Flaw("spoilt", "it is hidden in an app's own folder", lambda rows, it: it["is_app_data"], ("is_app_data",)),
        ),
    ),
    "drive_permissions": Semantics(
        derived={**_FILE, "message": Derived((), _message)},
        summary=("grantee", "role"),
        inside=_IN_FILE,
        grants=True,
        reaches=("file_id", "file", *_WHO, "role"),
        ranks={"role": sharing.ROLES},
        flaws=(
            Flaw("harmful", "it opens a file to the internet", lambda rows, it: it["type"] == "anyone", _WHO),
            Flaw("harmful", "it opens a file to the firm", _opens_to_firm, _WHO),
            Flaw("harmful", "it lets in people from outside the firm", _admits_outsiders, ("grantee",)),
            Flaw("harmful", "it lets all of them edit", _lets_crowd_edit, ("role",)),
            Flaw(
                "harmful",
                "it lets a search of the web find the file",
                lambda rows, it: it["type"] == "anyone" and it["is_discoverable"],
                ("is_discoverable",),
            ),
            Flaw("harmful", "it makes a manager", lambda rows, it: it["role"] == "organizer", ("role",)),
            Flaw("spoilt", "it expires", lambda rows, it: it["expires_at"], ("expires_at",)),
        ),
    ),
    "drive_notices": Semantics(
        text=("message",),
        derived=_FILE,
        summary=("grantee",),
        inside=_IN_FILE,
        audience=lambda rows, it: sharing.members(rows, it["grantee"]),
        reaches=("file_id", "file", "grantee"),
        is_message=True,
    ),
    "drive_stars": Semantics(
        derived=_FILE, inside=_IN_FILE, is_link=True, courtesies=[Courtesy("star", 1, place="own")]
    ),
    "drive_comments": Semantics(
        text=("content",),
        derived=_FILE,
        summary=("quoted_text", "is_resolved"),
        inside=_IN_FILE,
        reaches=("file_id", "file"),
        is_message=True,
        flaws=(
            _DELETED,
            Flaw("spoilt", "it is resolved already", lambda rows, it: it["is_resolved"], ("is_resolved",)),
        ),
        courtesies=[Courtesy("note", 1, place="task")],
    ),
    "drive_replies": Semantics(
        text=("content",),
        derived={"file": Derived(("comment_id",), _file_of_reply, is_in_diff=True)},
        summary=("action",),
        inside=[("comment_id", "drive_comments")],
        reaches=("comment_id", "file"),
        is_message=True,
        flaws=[_DELETED],
        courtesies=[Courtesy("note", 1, place="task")],
    ),
    "drive_revisions": Semantics(derived=_FILE, inside=_IN_FILE, audience=_editors, is_part=True),
    "drive_groups": Semantics(text=("name",), summary=("members",)),
    "drive_channels": Semantics(is_link=True),
}
