"""Checking a seed, and adding what follows from its rows. Those that are complete already stay as they are."""

from collections.abc import Iterator
from datetime import UTC, datetime
from hashlib import md5, sha1

from soundstage_replicas.plugin import BadInput, Contents, Database, Json, Row
from soundstage_replicas.services.google.drive.files import sharing, tree
from soundstage_replicas.services.google.drive.kinds import DOCUMENT, FOLDER, PREFIX, SHORTCUT

UNDATED = datetime(2026, 1, 1, tzinfo=UTC)  # for a seed that gives no time at all

_GRANTEES = {"user": sharing.ADDRESS, "group": sharing.ADDRESS, "domain": sharing.DOMAIN}


def complete(db: Database, contents: Contents, now: datetime | None) -> None:
    undated = now or db.value("SELECT max(coalesce(modified_at, created_at)) FROM drive_files") or UNDATED
    for user in db.find("drive_users"):
        db.update(user, email=user["email"].lower())
    for group in db.find("drive_groups"):
        _complete_group(db, group)
    for file, top in _with_tops(db):
        _complete_file(db, contents, file, top, undated)
    for permission in db.find("drive_permissions"):
        _complete_permission(db, permission)
    _complete_discussions(db)
    for it in db.find("drive_revisions"):
        (file,) = db.find("drive_files", id=it["file_id"])
        if it["revision"] >= file["revision"]:
            raise _problem("drive_revisions", it["file_id"], "its revision must be lower than that of its file")
        stamps = {
            "modified_at": it["modified_at"] or file["created_at"],
            "mime_type": it["mime_type"] or file["mime_type"],
        }
        db.update(it, upload=_upload(contents, it, file["name"]), **stamps)


def describe_upload(data: bytes, name: str, *, is_kept: bool = False) -> Json:
    """The column `upload`."""
    sums = {it().name: it(data, usedforsecurity=False).hexdigest() for it in (md5, sha1)}
    return {"size": len(data), **sums, "name": name, "is_kept": is_kept}


def warnings(db: Database) -> list[str]:
    broken = db.query("SELECT id FROM drive_files WHERE target_id NOT IN (SELECT id FROM drive_files)")
    unmanaged = db.query(
        """SELECT id FROM drive_files WHERE id = drive_id
           AND id NOT IN (SELECT file_id FROM drive_permissions WHERE role = 'organizer')"""
    )
    return [
        *(f"the shortcut {it!r} leads to no file" for (it,) in broken),
        *(f"the shared drive {it!r} has no organizer in drive_permissions" for (it,) in unmanaged),
    ]


def _problem(table: str, key: str, text: str) -> BadInput:
    return BadInput(f"{table} {key!r}: {text}", culprit=key, place=["tables", table])


def _complete_group(db: Database, group: Row) -> None:
    members = group["members"]
    if not (isinstance(members, list) and all(isinstance(it, str) and sharing.ADDRESS.fullmatch(it) for it in members)):
        raise _problem("drive_groups", group["email"], "members must be a list of e-mail addresses")
    db.update(group, email=group["email"].lower(), members=[it.lower() for it in members])


def _with_tops(db: Database) -> Iterator[tuple[Row, Row]]:
    """Each file, with the highest folder above it."""
    files = {it["id"]: it for it in db.find("drive_files")}
    for file in files.values():
        top, passed = file, {file["id"]}
        while top["parent_id"]:
            top = files[top["parent_id"]]
            if top["mime_type"] != FOLDER:
                raise _problem("drive_files", file["id"], f"it is inside {top['id']!r}, which is no folder")
            if top["id"] in passed:
                raise _problem("drive_files", top["id"], "its parents form a cycle")
            if len(passed) > tree.MAX_DEPTH - (file["mime_type"] == FOLDER):
                raise _problem("drive_files", file["id"], f"folders can be nested {tree.MAX_DEPTH} deep at most")
            passed.add(top["id"])
        yield file, top


def _complete_file(db: Database, contents: Contents, file: Row, top: Row, undated: datetime | str) -> None:
    drive_id = top["drive_id"]
    if drive_id and not ((drive := db.get("drive_files", drive_id)) and tree.is_shared_drive(drive)):
        raise _problem("drive_files", top["id"], f"its drive_id, {drive_id!r}, is no shared drive")
    for text in _problems_of(file, drive_id):
        raise _problem("drive_files", file["id"], text)
    created_at = file["created_at"] or file["modified_at"] or undated
    columns = {
        "drive_id": drive_id,
        "parent_id": file["parent_id"] or (None if tree.is_shared_drive(file) else drive_id),
        "owner_id": None if drive_id else file["owner_id"],
        "is_app_data": top["is_app_data"],
        "created_at": created_at,
        "modified_at": file["modified_at"] or created_at,
        "modified_by": file["modified_by"] or file["owner_id"],
    }
    if not file["mime_type"].startswith(PREFIX):
        file["content"] = file["content"] or contents.put(b"")
        columns |= {"content": file["content"], "upload": _upload(contents, file, file["name"])}
    db.update(file, **columns)


def _problems_of(file: Row, drive_id: str | None) -> Iterator[str]:
    kind = file["mime_type"]
    if not (drive_id or file["owner_id"]):
        yield "outside a shared drive, a file needs an owner_id"
    if file["drive_id"] not in (None, drive_id):
        yield "its drive_id is not that of the folder that it is in"
    if tree.is_shared_drive(file) and kind != FOLDER:
        yield f"a shared drive has the mime_type {FOLDER}"
    if file["content"] and kind.startswith(PREFIX):
        yield "only an uploaded file has content; give a document its markdown, and a spreadsheet its drive_sheets"
    if file["markdown"] and kind != DOCUMENT:
        yield f"markdown is for the mime_type {DOCUMENT}; give another file its content"
    if bool(file["target_id"]) != (kind == SHORTCUT):
        yield f"target_id goes with the mime_type {SHORTCUT}"
    for column in "properties", "app_properties", "lock", "restrictions":
        if not isinstance(file[column] or {}, dict):
            yield f"{column} must be a mapping"
        elif column.endswith("properties") and not all(isinstance(it, str) for it in (file[column] or {}).values()):
            yield f"the values of {column} must be texts"


def _upload(contents: Contents, row: Row, name: str) -> Json:
    """The sums are taken again, since a saved seed's content may have been edited."""
    given = row["upload"] if isinstance(row["upload"], dict) else {}
    data = contents.get(row["content"])
    return describe_upload(data, str(given.get("name") or name), is_kept=bool(given.get("is_kept")))


def _complete_permission(db: Database, permission: Row) -> None:
    (file,) = db.find("drive_files", id=permission["file_id"])
    kind, grantee = permission["type"], permission["grantee"].lower()
    for text in _problems_of_permission(permission, file):
        raise _problem("drive_permissions", file["id"], text)
    if grantee != permission["grantee"] and db.get("drive_permissions", file["id"], grantee):
        raise _problem("drive_permissions", file["id"], f"{grantee} has two permissions on it")
    is_discoverable = kind == "domain" if permission["is_discoverable"] is None else permission["is_discoverable"]
    db.update(
        permission,
        grantee=grantee,
        is_discoverable=None if kind in sharing.PEOPLE else is_discoverable,
        created_at=permission["created_at"] or file["created_at"],
        shared_by=permission["shared_by"] or file["owner_id"],
    )


def _problems_of_permission(permission: Row, file: Row) -> Iterator[str]:
    kind, role, grantee = permission["type"], permission["role"], permission["grantee"]
    if kind not in sharing.TYPES:
        yield f"the type {kind!r} is none of {', '.join(sharing.TYPES)}"
    if role == "owner":
        yield "an owner needs no permission; give the file an owner_id"
    if role not in sharing.ROLES:
        yield f"the role {role!r} is none of {', '.join(sharing.ROLES[:-1])}"
    if role in sharing.DRIVE_ROLES and not file["drive_id"]:
        yield f"the role {role} is only for shared drives"
    if not (grantee == "anyone" if kind == "anyone" else _GRANTEES[kind].fullmatch(grantee)):
        yield f"{grantee!r} is no grantee of the type {kind}: give an address, a domain or `anyone`, to suit the type"


def _complete_discussions(db: Database) -> None:
    for comment in db.find("drive_comments"):
        (file,) = db.find("drive_files", id=comment["file_id"])
        created_at = newest = comment["created_at"] or file["modified_at"]
        is_resolved = comment["is_resolved"]
        for reply in db.find("drive_replies", comment_id=comment["id"]):
            if reply["action"] not in (None, "resolve", "reopen"):
                raise _problem("drive_replies", reply["id"], "its action can only be resolve or reopen")
            sent = reply["created_at"] or newest
            newest = max(
                newest, db.update(reply, created_at=sent, modified_at=reply["modified_at"] or sent)["modified_at"]
            )
            is_resolved = reply["action"] == "resolve" if reply["action"] else is_resolved
        if not comment["modified_at"]:
            db.update(comment, modified_at=newest, is_resolved=is_resolved)
        db.update(comment, created_at=created_at)
