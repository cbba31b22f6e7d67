"""Which permissions can be given on a file. Each function raises Google's error for one that cannot."""

from datetime import timedelta

from soundstage_replicas.plugin import Json, Row, format_time
from soundstage_replicas.services.google.common.errors import GoogleError, Lacking
from soundstage_replicas.services.google.drive.files import capabilities, sharing, tree
from soundstage_replicas.services.google.drive.files.access import Access
from soundstage_replicas.services.google.drive.files.errors import (
    bad_sharing,
    forbidden,
    insufficient_permissions,
    invalid_value,
)
from soundstage_replicas.services.google.drive.files.resources import PermissionBody
from soundstage_replicas.services.google.drive.files.sharing import PEOPLE, rank
from soundstage_replicas.services.google.drive.kinds import FOLDER
from soundstage_replicas.services.google.drive.schema import Call

MAX_EXPIRY = timedelta(days=366)


def grantee_of(call: Call, body: PermissionBody) -> Json:
    """Google goes by the address to tell a group from a user."""
    if body.type is None:
        raise GoogleError(400, "required", "The permission type field is required.", parameter="permission.type")
    if body.type not in sharing.TYPES:
        raise invalid_value("permission.type", f"Invalid value for: {body.type[:50]} is not a valid value")
    if body.type == "anyone":
        return {"type": "anyone", "grantee": "anyone", "is_discoverable": bool(body.allow_file_discovery)}
    field, named, pattern = (
        ("domain", body.domain, sharing.DOMAIN)
        if body.type == "domain"
        else ("emailAddress", body.email_address, sharing.ADDRESS)
    )
    if not pattern.fullmatch(grantee := (named or "").strip().lower()):
        message = f"The specified {field} is invalid or not applicable for the given permission type."
        raise invalid_value(f"permission.{field}", message)
    if body.type == "domain":
        return {"type": "domain", "grantee": grantee, "is_discoverable": bool(body.allow_file_discovery)}
    if body.allow_file_discovery:
        raise invalid_value("permission.allowFileDiscovery", "allowFileDiscovery is not valid for individual users.")
    is_user, is_group = call.db.first("drive_users", email=grantee), call.db.get("drive_groups", grantee)
    kind = "user" if is_user else "group" if is_group else body.type
    return {"type": kind, "grantee": grantee, "is_discoverable": None}


def terms(
    access: Access, file: Row, grant: Json, body: PermissionBody, role: str | None, expires_at: str | None
) -> Json:
    if body.pending_owner or body.view:
        raise Lacking("A permission with pendingOwner or view")
    if role is None:
        raise GoogleError(400, "required", "The permission role field is required.", parameter="permission.role")
    if role not in sharing.ROLES:
        raise invalid_value("permission.role", f"Invalid value for: {role[:50]} is not a valid value")
    _check_role(file, role)
    if role != "owner" and not access.has(file, role):
        raise insufficient_permissions()
    if expires_at:
        _check_expiry(access.call, file, grant["type"], role, expires_at)
    return {"role": role, "expires_at": expires_at}


def _check_role(file: Row, role: str) -> None:
    if role == "owner" and file["drive_id"]:
        raise forbidden("ownerOnTeamDriveItemNotSupported", "Owner role is invalid for shared drive items.")
    if role == "organizer" and not tree.is_shared_drive(file):
        raise forbidden("organizerOnNonTeamDriveNotSupported", "Organizer role is only valid for shared drives.")
    if role == "fileOrganizer" and not (file["drive_id"] and file["mime_type"] == FOLDER):
        message = "FileOrganizer role is only valid for shared drives and their folders."
        raise forbidden("fileOrganizerOnNonTeamDriveNotSupported", message)


def _check_expiry(call: Call, file: Row, kind: str, role: str, expires_at: str) -> None:
    edits_folder = file["mime_type"] == FOLDER and rank(role) >= rank("writer")
    if kind not in PEOPLE or role == "owner" or edits_folder or tree.is_shared_drive(file):
        raise forbidden("cannotSetExpiration", "Expiration dates cannot be set on this item.")
    if expires_at <= format_time(call.now):
        raise GoogleError(400, "expirationDatesMustBeInTheFuture", "The expiration date must be in the future.")
    if expires_at > format_time(call.now + MAX_EXPIRY):
        raise invalid_value(
            "permission.expirationTime", "The expiration date cannot be more than a year in the future."
        )


def check_reach(access: Access, file: Row, grant: Json) -> None:
    """What a shared drive allows."""
    rules, grantee = capabilities.restrictions(access, file), grant["grantee"]
    if tree.is_shared_drive(file) and grant["type"] not in PEOPLE:
        raise bad_sharing("Only users and groups can be members of a shared drive.")
    if rules["domainUsersOnly"] and sharing.domain_of(grantee) != sharing.domain_of(access.addresses[0]):
        message = "This shared drive's items can only be shared within its domain."
        raise forbidden("teamDriveDomainUsersOnlyRestriction", message)
    if rules["driveMembersOnly"] and not tree.is_shared_drive(file):
        members = [it["grantee"] for it in access.grants(file) if it["file_id"] == file["drive_id"]]
        if not any(grantee == it or grantee in sharing.members(access.call.db, it) for it in members):
            message = "This shared drive's items can only be shared with its members."
            raise forbidden("teamDriveTeamMembersOnlyRestriction", message)
