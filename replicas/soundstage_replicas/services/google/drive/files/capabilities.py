"""What the caller's role lets it do with a file. The API shows these, and each method checks its own."""

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.drive.files import tree
from soundstage_replicas.services.google.drive.files.access import Access, is_root
from soundstage_replicas.services.google.drive.files.errors import insufficient_permissions
from soundstage_replicas.services.google.drive.kinds import FOLDER, SHORTCUT

_USUAL_RESTRICTIONS = {
    "adminManagedRestrictions": False,
    "copyRequiresWriterPermission": False,
    "domainUsersOnly": False,
    "driveMembersOnly": False,
    "sharingFoldersRequiresOrganizerPermission": False,
}


def restrictions(access: Access, file: Json) -> Json:
    """Those of the shared drive that it is in."""
    drive = access.call.db.get("drive_files", file["drive_id"]) if file["drive_id"] else None
    return _USUAL_RESTRICTIONS | (drive["restrictions"] or {} if drive else {})


def require(access: Access, file: Json, capability: str) -> None:
    if not of_file(access, file)[capability]:
        raise insufficient_permissions()


def of_file(access: Access, file: Json) -> dict[str, bool]:
    """An owner is stronger than any role of a shared drive, so it has those too."""
    writes, arranges, manages = (access.has(file, it) for it in ("writer", "fileOrganizer", "organizer"))
    is_folder, is_in_drive = file["mime_type"] == FOLDER, bool(file["drive_id"])
    is_top, has_content = is_root(file) or tree.is_shared_drive(file), file["mime_type"] not in (FOLDER, SHORTCUT)
    rules = restrictions(access, file)
    takes = writes or (file["readers_can_copy"] and not rules["copyRequiresWriterPermission"])
    moves = (arranges if is_in_drive else writes) and not is_top
    locks = has_content and (manages if (file["lock"] or {}).get("is_owners") else writes)
    found = {
        "canAcceptOwnership": False,
        "canAddChildren": is_folder and writes,
        "canAddMyDriveParent": False,
        "canChangeCopyRequiresWriterPermission": has_content and manages,
        "canChangeItemDownloadRestriction": False,
        "canChangeSecurityUpdateEnabled": False,
        "canChangeViewersCanCopyContent": has_content and manages,
        "canComment": access.has(file, "commenter"),
        "canCopy": takes and not is_folder,
        "canDelete": manages and not is_top,
        "canDisableInheritedPermissions": False,
        "canDownload": takes,
        "canEdit": writes,
        "canEnableInheritedPermissions": False,
        "canListChildren": is_folder,
        "canModifyContent": writes and not file["lock"],
        "canModifyContentRestriction": locks,
        "canModifyEditorContentRestriction": locks,
        "canModifyOwnerContentRestriction": has_content and manages,
        "canModifyLabels": False,
        "canMoveChildrenWithinDrive": is_folder and (arranges if is_in_drive else writes),
        "canMoveItemIntoTeamDrive": manages and not (is_in_drive or is_folder),
        "canMoveItemOutOfDrive": manages and not is_top,
        "canMoveItemWithinDrive": moves,
        "canReadLabels": False,
        "canReadRevisions": has_content and writes,
        "canRemoveChildren": is_folder and writes and not is_in_drive,
        "canRemoveContentRestriction": locks and bool(file["lock"]),
        "canRemoveMyDriveParent": moves and not is_in_drive,
        "canRename": writes and not (is_top or file["lock"]),
        "canShare": access.has(file, _role_to_share(file, rules)) and not (is_root(file) or file["is_app_data"]),
        "canTrash": arranges and not (is_top or file["is_app_data"]),
        "canUntrash": arranges and not is_top,
    }
    if is_in_drive:
        found |= {"canDeleteChildren": is_folder and manages, "canTrashChildren": is_folder and arranges}
        found |= {"canMoveChildrenOutOfDrive": is_folder and manages, "canReadDrive": is_member(access, file)}
    return found


def is_member(access: Access, file: Json) -> bool:
    """Of the shared drive that the file is in."""
    return any(it["file_id"] == file["drive_id"] for it in access.mine(file))


def _role_to_share(file: Json, rules: Json) -> str:
    if not file["drive_id"]:
        return "writer" if file["writers_can_share"] else "owner"
    if file["mime_type"] != FOLDER:
        return "writer"
    is_reserved = tree.is_shared_drive(file) or rules["sharingFoldersRequiresOrganizerPermission"]
    return "organizer" if is_reserved else "fileOrganizer"


def of_drive(access: Access, drive: Json) -> dict[str, bool]:
    as_folder, writes = of_file(access, drive), access.has(drive, "writer")
    same = "AddChildren Comment DeleteChildren Download Edit ListChildren TrashChildren"
    of_managers = """ChangeCopyRequiresWriterPermissionRestriction ChangeDomainUsersOnlyRestriction DeleteDrive
        ChangeDriveMembersOnlyRestriction ChangeSharingFoldersRequiresOrganizerPermissionRestriction ManageMembers
        RenameDrive ResetDriveRestrictions ChangeDriveBackground"""
    return {
        **{f"can{it}": as_folder[f"can{it}"] for it in same.split()},
        **{f"can{it}": access.has(drive, "organizer") for it in of_managers.split()},
        **dict.fromkeys(("canReadRevisions", "canRename", "canShare"), writes),
        "canCopy": as_folder["canDownload"],
    }
