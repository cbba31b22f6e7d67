"""Putting a file in a folder, moving it, trashing it and deleting it."""

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.google.common.cpu_limit import check_time_left
from soundstage_replicas.services.google.common.errors import Lacking, bad_request
from soundstage_replicas.services.google.drive.files import capabilities, change_log, tree
from soundstage_replicas.services.google.drive.files.access import Access, is_root, root_id
from soundstage_replicas.services.google.drive.files.errors import file_not_found, forbidden
from soundstage_replicas.services.google.drive.files.sharing import rank
from soundstage_replicas.services.google.drive.kinds import FOLDER
from soundstage_replicas.services.google.drive.schema import Call


def open_parent(access: Access, parent_ids: list[str], *, all_drives: bool) -> Row:
    """The one folder among these, to which the caller may add. The scope drive.file need not reach it."""
    if len(set(parent_ids)) > 1:
        raise forbidden("cannotAddParent", "Increasing the number of parents is not allowed")
    parent = access.find(parent_ids[0])
    if not (parent and access.role(parent)) or access.is_hidden(parent, all_drives=all_drives):
        raise file_not_found(parent_ids[0])
    if parent["mime_type"] != FOLDER:
        raise forbidden("parentNotAFolder", "The specified parent is not a folder.")
    if not access.has(parent, "writer"):
        raise forbidden("insufficientParentPermissions", "Insufficient permissions for the specified parent.")
    return parent


def place_in(call: Call, parent: Row, levels: int) -> Json:
    """The columns of a new file there, which brings so many `levels` of folders."""
    depth = 0 if is_root(parent) else len(list(tree.upwards(call.db, parent)))
    if depth + levels > tree.MAX_DEPTH:
        reason = "teamDriveHierarchyTooDeep" if parent["drive_id"] else "myDriveHierarchyDepthLimitExceeded"
        raise forbidden(reason, f"Folders can be nested at most {tree.MAX_DEPTH} levels deep.")
    return {
        "parent_id": None if is_root(parent) else parent["id"],
        "drive_id": parent["drive_id"],
        "owner_id": None if parent["drive_id"] else call.user_id,
        "is_app_data": parent["is_app_data"],
    }


def change_parents(access: Access, file: Row, added: list[str], removed: list[str], *, all_drives: bool) -> None:
    """A file that is left with no parent goes to the top of its owner's My Drive."""
    current = file["parent_id"] or root_id(file["owner_id"] or "", is_app_data=file["is_app_data"])
    if added:
        if (parent := open_parent(access, added, all_drives=all_drives))["id"] == current:
            return
        if is_root(parent) and file["owner_id"] not in (None, access.call.user_id):
            raise Lacking("Moving another's file to the top of one's own My Drive")
        _move(access, file, parent)
    elif file["parent_id"] in removed:
        if file["drive_id"]:
            raise forbidden("teamDrivesParentLimit", "A shared drive item must have exactly one parent.")
        _move(access, file, access.root(is_app_data=file["is_app_data"]))


def _move(access: Access, file: Row, parent: Row) -> None:
    call, is_leaving = access.call, parent["drive_id"] != file["drive_id"]
    _check_move(access, file, parent)
    levels = [[file], *tree.levels_below(call.db, file)]
    place = place_in(call, parent, sum(any(it["mime_type"] == FOLDER for it in level) for level in levels))
    former = change_log.former_state(call, file)
    call.db.update(file, parent_id=place["parent_id"])
    with call.db.automatic():
        for it in (it for level in levels for it in level) if is_leaving else ():
            check_time_left()
            call.db.update(it, drive_id=place["drive_id"], owner_id=place["owner_id"])
            for permission in () if place["drive_id"] else call.db.find("drive_permissions", file_id=it["id"]):
                call.db.update(permission, role=min(permission["role"], "writer", key=rank))
    change_log.stamp(call, file, "parents", former)


def _check_move(access: Access, file: Row, parent: Row) -> None:
    is_leaving = parent["drive_id"] != file["drive_id"]
    capabilities.require(access, file, "canMoveItemOutOfDrive" if is_leaving else "canMoveItemWithinDrive")
    if parent["is_app_data"] != file["is_app_data"]:
        raise forbidden("notSupportedForAppDataFolderFiles", "Files cannot be moved between spaces.")
    if is_leaving and file["mime_type"] == FOLDER and not file["drive_id"]:
        message = "Moving folders into shared drives is not supported."
        raise forbidden("teamDrivesFolderMoveInNotSupported", message)
    if any(it["id"] == file["id"] for it in tree.upwards(access.call.db, parent)):
        raise bad_request("A folder cannot be moved into itself or one of its descendants.")


def set_trashed(call: Call, file: Row, is_trashed: bool) -> None:
    """What is in a folder follows it, with no change of its own."""
    if is_trashed != file["is_trashed"]:
        when, who = (call.now, call.user_id) if is_trashed else (None, None)
        call.db.update(file, is_trashed=is_trashed, trashed_at=when, trashed_by=who)
        change_log.stamp(call, file, "trash" if is_trashed else "untrash")


def destroy(call: Call, top: Row) -> None:
    """With all that its owner has below it, each as the caller's own deed. Others' files go to their My Drive."""
    files = [top, *tree.below(call.db, top)]
    doomed = {it["id"] for it in files if it["owner_id"] == top["owner_id"]}
    for file in reversed(files):
        check_time_left()
        if file["id"] in doomed:
            change_log.log(call, file, "remove", change_log.former_state(call, file))
            call.db.delete(file)
        elif file["parent_id"] in doomed:
            change_log.stamp(call, file, "parents", change_log.former_state(call, file))
            call.db.update(file, parent_id=None)
