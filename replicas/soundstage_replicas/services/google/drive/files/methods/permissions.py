"""Sharing a file."""

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.google.common.errors import GoogleError
from soundstage_replicas.services.google.drive.files import capabilities, change_log, granting, notices, sharing
from soundstage_replicas.services.google.drive.files.access import Access
from soundstage_replicas.services.google.drive.files.api import OnFile, Paged, route
from soundstage_replicas.services.google.drive.files.errors import (
    bad_sharing,
    forbidden,
    insufficient_permissions,
    not_an_administrator,
    not_writable,
    part_not_found,
)
from soundstage_replicas.services.google.drive.files.people import me
from soundstage_replicas.services.google.drive.files.resources import Permission, PermissionBody, PermissionList, Prose
from soundstage_replicas.services.google.drive.files.sharing import PEOPLE, rank
from soundstage_replicas.services.google.drive.files.views import (
    USUAL_OF_PERMISSION,
    id_of,
    permission_view,
    permissions_on,
    place_of,
)
from soundstage_replicas.services.google.drive.schema import Call

MAX_PERMISSIONS = 600  # of one file, as at Google


class OnPermissions(OnFile):
    use_domain_admin_access: bool = False

    def open(self, access: Access) -> Row:
        if self.use_domain_admin_access:
            raise not_an_administrator()
        return super().open(access)


class Create(OnPermissions):
    send_notification_email: bool | None = None
    email_message: Prose | None = None
    transfer_ownership: bool = False
    move_to_new_owners_root: bool = False


class List(OnPermissions, Paged):
    pass


class OnPermission(OnPermissions):
    permission_id: str

    def grants(self, access: Access, file: Row) -> list[Json]:
        if not (found := permissions_on(access, file).get(self.permission_id)):
            raise part_not_found("permission", self.permission_id)
        return found


class Update(OnPermission):
    remove_expiration: bool = False
    transfer_ownership: bool = False


@route("permissions.list", "GET files/{fileId}/permissions", PermissionList)
def list_permissions(call: Call, args: List) -> Json:
    file = _open_to_read(access := Access(call), args)
    found = {place_of(it): it for it in permissions_on(access, file).values()}
    page, more = args.page("permissions", found, args.size(100 if file["drive_id"] else len(found), 100))
    wanted = args.wanted(USUAL_OF_PERMISSION, "permissions")
    shown = [permission_view(access, file, it, wanted) for it in page]
    return {"kind": "drive#permissionList", **more, "permissions": shown}


@route("permissions.get", "GET files/{fileId}/permissions/{permissionId}", Permission)
def get(call: Call, args: OnPermission) -> Json:
    file = _open_to_read(access := Access(call), args)
    return permission_view(access, file, args.grants(access, file), args.wanted(USUAL_OF_PERMISSION))


def _open_to_read(access: Access, args: OnPermissions) -> Row:
    file = args.open(access)
    if not (access.has(file, "writer") or capabilities.is_member(access, file)):
        raise insufficient_permissions()
    return file


@route("permissions.create", "POST files/{fileId}/permissions", Permission)
def create(call: Call, args: Create, body: PermissionBody) -> Json:
    file = args.open(access := Access(call))
    capabilities.require(access, file, "canShare")
    grant = granting.grantee_of(call, body)
    grant |= granting.terms(access, file, grant, body, body.role, body.expiration_time)
    granting.check_reach(access, file, grant)
    notifies, role_before = _notifies(call, args, grant), _own_role(access, file, grant["grantee"])
    if grant["role"] == "owner":
        _transfer(access, file, grant, is_meant=args.transfer_ownership, to_root=args.move_to_new_owners_root)
    elif role_before != "owner":
        _put(call, file, grant)
    if notifies:
        is_news = role_before not in ("owner", grant["role"])
        notices.tell_of_sharing(call, file, grant, args.email_message, is_news=is_news)
    return _reply_with(call, file, grant, args)


@route("permissions.update", "PATCH files/{fileId}/permissions/{permissionId}", Permission)
def update(call: Call, args: Update, body: PermissionBody) -> Json:
    file = args.open(access := Access(call))
    capabilities.require(access, file, "canShare")
    current = (grants := args.grants(access, file))[0]
    if body.type or body.email_address or body.domain or body.allow_file_discovery is not None:
        raise not_writable()
    grant = {it: current[it] for it in ("type", "grantee", "is_discoverable")}
    expires_at = None if args.remove_expiration else body.expiration_time or current["expires_at"]
    grant |= granting.terms(access, file, grant, body, body.role or current["role"], expires_at)
    if current["role"] == "owner":
        if grant["role"] != "owner":
            raise _cannot_remove_owner()
    elif grant["role"] == "owner":
        _transfer(access, file, grant, is_meant=args.transfer_ownership)
    elif any(it["file_id"] != file["id"] and rank(it["role"]) > rank(grant["role"]) for it in grants):
        raise _inherited(file, "cannotModifyInheritedPermission")
    elif (grant["role"], grant["expires_at"]) != (current["role"], current["expires_at"]):
        _put(call, file, grant)
    return _reply_with(call, file, grant, args)


@route("permissions.delete", "DELETE files/{fileId}/permissions/{permissionId}")
def delete(call: Call, args: OnPermission) -> None:
    """Anyone may give up their own."""
    file = args.open(access := Access(call))
    if args.permission_id != id_of({"type": "user", "grantee": access.addresses[0]}):
        capabilities.require(access, file, "canShare")
    grants = args.grants(access, file)
    if grants[0]["role"] == "owner":
        raise _cannot_remove_owner()
    if all(it["file_id"] != file["id"] for it in grants):
        raise _inherited(file, "cannotDeletePermission")
    former = change_log.former_state(call, file)
    for own in call.db.find("drive_permissions", file_id=file["id"], grantee=grants[0]["grantee"]):
        call.db.delete(own)
    change_log.stamp(call, file, "permissions", former)


def _notifies(call: Call, args: Create, grant: Json) -> bool:
    is_person, asked = grant["type"] in PEOPLE, args.send_notification_email
    is_misplaced = (asked and not is_person) or (
        asked is False and grant["role"] == "owner" and args.transfer_ownership
    )
    if is_misplaced and not call.tolerates("Google refuses this value of sendNotificationEmail"):
        raise forbidden(
            "forbidden",
            "The sendNotificationEmail parameter is only applicable for permissions of type 'user' or 'group', and "
            "must not be disabled for ownership transfers.",
            parameter="sendNotificationEmail",
        )
    return is_person and asked is not False


def _own_role(access: Access, file: Row, grantee: str) -> str | None:
    """Not one that is inherited."""
    return next(
        (it["role"] for it in access.grants(file) if (it["file_id"], it["grantee"]) == (file["id"], grantee)), None
    )


def _put(call: Call, file: Row, grant: Json) -> None:
    if own := call.db.get("drive_permissions", file["id"], grant["grantee"]):
        call.db.update(own, **grant)
    elif call.db.value("SELECT count(*) FROM drive_permissions WHERE file_id = ?", file["id"]) >= MAX_PERMISSIONS:
        raise bad_sharing(f"An item can be shared with at most {MAX_PERMISSIONS} users and groups.")
    else:
        stamps = {"created_at": call.now, "shared_by": call.user_id}
        call.db.insert("drive_permissions", file_id=file["id"], **grant, **stamps)
    change_log.stamp(call, file, "permissions")


def _transfer(access: Access, file: Row, grant: Json, *, is_meant: bool, to_root: bool = False) -> None:
    """The former owner can still edit."""
    call = access.call
    if not is_meant:
        message = "The transferOwnership parameter must be enabled when the permission role is 'owner'."
        raise forbidden("forbidden", message, parameter="transferOwnership")
    if not access.has(file, "owner"):
        raise insufficient_permissions()
    heir, own_address = call.db.first("drive_users", email=grant["grantee"]), me(call)["email"]
    if heir is None or sharing.domain_of(heir["email"]) != sharing.domain_of(own_address):
        raise bad_sharing(
            "Ownership can only be transferred to another user in the same organization as the current owner."
        )
    if heir["id"] == call.user_id:
        return
    former = change_log.former_state(call, file)
    call.db.update(file, owner_id=heir["id"], previous_owner_id=call.user_id, **{"parent_id": None} if to_root else {})
    with call.db.automatic():
        for needless in call.db.find("drive_permissions", file_id=file["id"], grantee=grant["grantee"]):
            call.db.delete(needless)
        _put(call, file, {"type": "user", "grantee": own_address, "role": "writer", "expires_at": None})
    change_log.log(call, file, "permissions", former)


def _reply_with(call: Call, file: Row, grant: Json, args: OnPermissions) -> Json:
    access, (current,) = Access(call), call.db.find("drive_files", id=file["id"])
    grants = permissions_on(access, current)[id_of(grant)]
    return permission_view(access, current, grants, args.wanted(USUAL_OF_PERMISSION))


def _cannot_remove_owner() -> GoogleError:
    return forbidden("cannotRemoveOwner", "The owner of a file cannot be removed.")


def _inherited(file: Row, reason: str) -> GoogleError:
    if file["drive_id"]:
        message = "Cannot update or delete an inherited permission on a shared drive item."
        return forbidden("cannotModifyInheritedTeamDrivePermission", message)
    return forbidden(
        reason, "An inherited permission cannot be reduced or deleted on this item. Change it on the folder."
    )
