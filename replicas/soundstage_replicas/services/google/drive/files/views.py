"""Files, permissions and shared drives, as the API shows them to the caller."""

from collections import defaultdict
from collections.abc import Collection

from soundstage_replicas.plugin import Json, format_stamp
from soundstage_replicas.services.google.drive.files import capabilities, formats, links, sharing, tree
from soundstage_replicas.services.google.drive.files.access import APP_DATA, Access, is_root, root_id
from soundstage_replicas.services.google.drive.files.api import picked, without_nulls
from soundstage_replicas.services.google.drive.files.content import EDITORS
from soundstage_replicas.services.google.drive.files.people import PHOTO, permission_id, user_view
from soundstage_replicas.services.google.drive.kinds import FOLDER

USUAL_OF_FILE = "kind", "id", "name", "mimeType", "driveId", "teamDriveId"
USUAL_OF_PERMISSION = "kind", "id", "type", "role", "allowFileDiscovery"
USUAL_OF_DRIVE = "kind", "id", "name"
EDITORS_FILE_BYTES = 1024  # what Google counts for a small one
FOLDER_COLOR = "#8f8f8f"


def file_view(access: Access, file: Json, wanted: Collection[str] = USUAL_OF_FILE) -> Json:
    call, db, user_id = access.call, access.call.db, access.call.user_id
    trashed_by = file["drive_id"] and file["trashed_by"]
    fields = {
        "kind": "drive#file",
        "id": file["id"],
        "name": file["name"],
        "mimeType": file["mime_type"],
        "description": file["description"],
        "driveId": file["drive_id"],
        "teamDriveId": file["drive_id"],
        "parents": lambda: _parents(access, file),
        "spaces": [APP_DATA if file["is_app_data"] else "drive"],
        "starred": lambda: db.get("drive_stars", file["id"], user_id) is not None,
        "trashed": lambda: tree.is_in_trash(db, file),
        "explicitlyTrashed": file["is_trashed"],
        "trashedTime": lambda: _time(file["drive_id"] and file["trashed_at"]),
        "trashingUser": lambda: user_view(call, trashed_by),
        "properties": file["properties"],
        "appProperties": file["app_properties"],
        "version": str(file["version"]),
        "createdTime": lambda: _time(file["created_at"]),
        "modifiedTime": lambda: _time(file["modified_at"]),
        "lastModifyingUser": lambda: user_view(call, file["modified_by"]),
        "modifiedByMe": lambda: _modified_by_me(access, file) is not None,
        "modifiedByMeTime": lambda: _time(_modified_by_me(access, file)),
        "viewedByMe": lambda: _viewed_by_me(access, file) is not None,
        "viewedByMeTime": lambda: _time(_viewed_by_me(access, file)),
        "folderColorRgb": file["color"] or FOLDER_COLOR if file["mime_type"] == FOLDER else None,
        "shortcutDetails": lambda: _shortcut(access, file),
        "contentRestrictions": lambda: _lock(access, file["lock"]),
        "isAppAuthorized": file["app_user_id"] == user_id,
        "hasThumbnail": False,
        "thumbnailVersion": "0",
        "webViewLink": lambda: links.view_link(file),
        "webContentLink": lambda: links.content_link(file),
        "iconLink": lambda: links.icon_link(file),
        "exportLinks": lambda: links.export_links(file),
    }
    return picked(wanted, fields | _of_content(file) | _of_sharing(access, file))


def _of_content(file: Json) -> Json:
    if (upload := file["upload"]) is None:
        size = str(EDITORS_FILE_BYTES) if file["mime_type"] in EDITORS else None
        return {"size": size, "quotaBytesUsed": size or "0"}
    extension = formats.extension_of(file["name"])
    return {
        "size": str(upload["size"]),
        "quotaBytesUsed": str(upload["size"]),
        "md5Checksum": upload["md5"],
        "sha1Checksum": upload["sha1"],
        "sha256Checksum": file["content"],
        "originalFilename": upload["name"],
        "fileExtension": extension,
        "fullFileExtension": f"tar.{extension}" if file["name"].endswith(f".tar.{extension}") else extension,
        "headRevisionId": str(file["revision"]),
    }


def _of_sharing(access: Access, file: Json) -> Json:
    fields = {
        "capabilities": lambda: capabilities.of_file(access, file),
        "permissionIds": lambda: list(permissions_on(access, file)),
        "copyRequiresWriterPermission": not file["readers_can_copy"],
        "viewersCanCopyContent": file["readers_can_copy"],
        "inheritedPermissionsDisabled": False,
        "linkShareMetadata": {"securityUpdateEligible": False, "securityUpdateEnabled": True},
        "sharedWithMeTime": lambda: _time(_given_to_me(access, file).get("created_at")),
        "sharingUser": lambda: user_view(access.call, _given_to_me(access, file).get("shared_by")),
    }
    if file["drive_id"]:
        return fields | {
            "hasAugmentedPermissions": lambda: any(it["file_id"] == file["id"] for it in access.grants(file))
        }
    return fields | {
        "owners": lambda: [user_view(access.call, file["owner_id"])],
        "ownedByMe": file["owner_id"] == access.call.user_id,
        "shared": lambda: len(permissions_on(access, file)) > 1,
        "writersCanShare": file["writers_can_share"],
        "permissions": lambda: _permissions(access, file),
    }


def _time(stored: str | None) -> str | None:
    return format_stamp(stored) if stored else None


def _parents(access: Access, file: Json) -> list[str] | None:
    """One that the caller cannot open is not named."""
    if parent := tree.parent_of(access.call.db, file):
        return [parent["id"]] if access.role(parent) else None
    is_mine = file["owner_id"] == access.call.user_id and not is_root(file)
    return [root_id(file["owner_id"], is_app_data=file["is_app_data"])] if is_mine else None


# Each gives a time for the user `:user` and a row of drive_files, or null. Lists are sorted and filtered by them too.
MODIFIED_BY_ME = """CASE WHEN modified_by = :user THEN modified_at ELSE (
    SELECT max(changed_at) FROM drive_changes
    WHERE file_id = drive_files.id AND user_id = :user AND kind IN ('add', 'content', 'properties')) END"""
VIEWED_BY_ME = f"""coalesce(
    (SELECT viewed_at FROM drive_views WHERE file_id = drive_files.id AND user_id = :user), {MODIFIED_BY_ME})"""


def _modified_by_me(access: Access, file: Json) -> str | None:
    return _time_of(access, file, MODIFIED_BY_ME)


def _viewed_by_me(access: Access, file: Json) -> str | None:
    return _time_of(access, file, VIEWED_BY_ME)


def _time_of(access: Access, file: Json, expression: str) -> str | None:
    sql = f"SELECT {expression} FROM drive_files WHERE id = :id"
    found: str | None = access.call.db.value(sql, id=file["id"], user=access.call.user_id)
    return found


def _given_to_me(access: Access, file: Json) -> Json:
    """The permission by which it is in the caller's "Shared with me", if any."""
    direct = (it for it in access.mine(file) if it["file_id"] == file["id"] and it["type"] in sharing.PEOPLE)
    return {} if file["owner_id"] == access.call.user_id else min(direct, key=lambda it: it["created_at"], default={})


def _shortcut(access: Access, file: Json) -> Json | None:
    if not file["target_id"]:
        return None
    target = access.call.db.get("drive_files", file["target_id"])
    return without_nulls(targetId=file["target_id"], targetMimeType=target and target["mime_type"])


def _lock(access: Access, lock: Json | None) -> list[Json] | None:
    if not lock:
        return None
    about = {"readOnly": True, "type": "globalContentRestriction", "ownerRestricted": bool(lock.get("is_owners"))}
    user, time = user_view(access.call, lock.get("user_id")), _time(lock.get("time"))
    return [without_nulls(**about, reason=lock.get("reason"), restrictingUser=user, restrictionTime=time)]


def _permissions(access: Access, file: Json) -> list[Json] | None:
    if not capabilities.of_file(access, file)["canShare"]:
        return None
    return [permission_view(access, file, it, "*") for it in permissions_on(access, file).values()]


def id_of(grant: Json) -> str:
    if grant["type"] == "anyone":
        return "anyone" if grant["is_discoverable"] else "anyoneWithLink"
    suffix = "" if grant["type"] != "domain" else "i" if grant["is_discoverable"] else "k"
    return permission_id(grant["grantee"]) + suffix


def permissions_on(access: Access, file: Json) -> dict[str, list[Json]]:
    """By id, the grants that make up each of the API's permissions, the strongest first. The owner's is the last."""
    found = defaultdict(list)
    for grant in sorted(access.grants(file), key=lambda it: -sharing.rank(it["role"])):
        found[id_of(grant)].append(grant)
    return dict(sorted(found.items(), key=lambda it: place_of(it[1])))


def place_of(grants: list[Json]) -> str:
    """The key by which permissions are listed."""
    return f"{grants[0]['role'] == 'owner':d} {grants[0]['created_at']} {id_of(grants[0])}"


def permission_view(access: Access, file: Json, grants: list[Json], wanted: Collection[str]) -> Json:
    grant, db = grants[0], access.call.db
    kind, grantee = grant["type"], grant["grantee"]
    fields = {
        "kind": "drive#permission",
        "id": id_of(grant),
        "type": kind,
        "role": grant["role"],
        "allowFileDiscovery": grant["is_discoverable"],
        "expirationTime": _time(grant["expires_at"]),
        "permissionDetails": lambda: [_details(file, it) for it in grants],
    }
    if kind == "domain":
        fields |= {"domain": grantee, "displayName": grantee}
    elif kind == "group":
        name = (db.get("drive_groups", grantee) or {"name": None})["name"]
        fields |= {"emailAddress": grantee, "displayName": name or grantee, "deleted": False}
    elif kind == "user":
        name = db.value("SELECT display_name FROM drive_users WHERE email = ?", grantee)
        fields |= {"emailAddress": grantee, "displayName": name or grantee, "deleted": False}
        fields |= {"photoLink": PHOTO, "pendingOwner": None if file["drive_id"] else False}
    return picked(wanted, fields)


def _details(file: Json, grant: Json) -> Json:
    is_inherited = grant["file_id"] != file["id"]
    return without_nulls(
        permissionType="member" if grant["file_id"] == file["drive_id"] else "file",
        role=grant["role"],
        inherited=is_inherited,
        inheritedFrom=grant["file_id"] if is_inherited and file["drive_id"] else None,
    )


def drive_view(access: Access, drive: Json, wanted: Collection[str] = "*") -> Json:
    view = access.call.db.get("drive_views", drive["id"], access.call.user_id)
    fields = {
        "kind": "drive#drive",
        "id": drive["id"],
        "name": drive["name"],
        "colorRgb": drive["color"] or FOLDER_COLOR,
        "createdTime": _time(drive["created_at"]),
        "hidden": bool(view and view["is_hidden"]),
        "restrictions": capabilities.restrictions(access, drive),
        "capabilities": lambda: capabilities.of_drive(access, drive),
    }
    return picked(wanted, fields)
