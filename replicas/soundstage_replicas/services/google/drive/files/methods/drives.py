"""Shared drives. Their members are the permissions of their top folders."""

from soundstage_replicas.plugin import Ids, Json, Row
from soundstage_replicas.services.google.common.errors import GoogleError, Lacking
from soundstage_replicas.services.google.drive.files import change_log, metadata, moving
from soundstage_replicas.services.google.drive.files.access import Access
from soundstage_replicas.services.google.drive.files.api import Args, Paged, route, without_nulls
from soundstage_replicas.services.google.drive.files.creating import ID_ALPHABET, insert_file
from soundstage_replicas.services.google.drive.files.errors import (
    forbidden,
    insufficient_permissions,
    not_an_administrator,
)
from soundstage_replicas.services.google.drive.files.resources import Drive, DriveBody, DriveList
from soundstage_replicas.services.google.drive.files.search.terms import DriveSearch
from soundstage_replicas.services.google.drive.files.views import USUAL_OF_DRIVE, drive_view
from soundstage_replicas.services.google.drive.kinds import FOLDER
from soundstage_replicas.services.google.drive.schema import Call


class Create(Args):
    request_id: str


class List(Paged):
    q: str = ""
    use_domain_admin_access: bool = False


class OnDrive(Args):
    drive_id: str


class Administered(OnDrive):
    use_domain_admin_access: bool = False

    def open(self, access: Access, role: str = "reader") -> Row:
        if self.use_domain_admin_access:
            raise not_an_administrator()
        if not access.has(drive := access.open_drive(self.drive_id), role):
            raise insufficient_permissions()
        return drive


@route("drives.create", "POST drives", Drive)
def create(call: Call, args: Create, body: DriveBody) -> Json:
    """Its id follows from the requestId, by which a request that is sent again is known."""
    if not body.name:
        raise GoogleError(400, "required", "A shared drive must have a name.")
    drive_id = f"0A{Ids(f'{call.ids.key}:{call.user_id}:{args.request_id}', 0).text(ID_ALPHABET, 11)}Uk9PVA"
    if call.db.value("SELECT 1 FROM drive_changes WHERE file_id = ?", drive_id) or call.db.get("drive_files", drive_id):
        raise GoogleError(409, "duplicate", "A shared drive has already been created with this requestId.")
    columns: Json = _columns(body, {}) | {"id": drive_id, "drive_id": drive_id, "owner_id": None}
    drive, access = insert_file(call, columns.pop("name"), FOLDER, **columns), Access(call)
    with call.db.automatic():
        manager = {"grantee": access.addresses[0], "type": "user", "role": "organizer"}
        call.db.insert("drive_permissions", file_id=drive_id, **manager, created_at=call.now)
    if body.hidden:
        metadata.set_view(call, drive, is_hidden=True)
    return drive_view(access, drive, args.wanted(USUAL_OF_DRIVE))


@route("drives.list", "GET drives", DriveList)
def list_drives(call: Call, args: List) -> Json:
    if args.use_domain_admin_access:
        raise not_an_administrator()
    search = DriveSearch(access := Access(call))
    drives = call.db.select("drive_files", f"WHERE id = drive_id AND ({search.condition(args.q)})", **search.parameters)
    found = {f"{it['name'][:200].casefold()} {it['id']}": it for it in drives if access.role(it)}
    page, more = args.page("drives", found, args.size(10, 100))
    wanted = args.wanted(USUAL_OF_DRIVE, "drives")
    return {"kind": "drive#driveList", **more, "drives": [drive_view(access, it, wanted) for it in page]}


@route("drives.get", "GET drives/{driveId}", Drive)
def get(call: Call, args: Administered) -> Json:
    access = Access(call)
    return drive_view(access, args.open(access), args.wanted(USUAL_OF_DRIVE))


@route("drives.update", "PATCH drives/{driveId}", Drive)
def update(call: Call, args: Administered, body: DriveBody) -> Json:
    drive = args.open(access := Access(call), "organizer")
    if call.db.update(drive, **_columns(body, drive["restrictions"] or {})) != drive:
        drive = change_log.stamp(call, drive, "properties")
    if body.hidden is not None:
        metadata.set_view(call, drive, is_hidden=body.hidden)
    return drive_view(access, drive, args.wanted(USUAL_OF_DRIVE))


def _columns(body: DriveBody, restrictions: Json) -> Json:
    if body.theme_id or body.background_image_file or (body.restrictions and body.restrictions.download_restriction):
        raise Lacking("A shared drive's theme, background or downloadRestriction")
    restrictions = restrictions | (body.restrictions.plain() if body.restrictions else {})
    return without_nulls(name=body.name or None, color=body.color_rgb, restrictions=restrictions or None)


@route("drives.delete", "DELETE drives/{driveId}")
def delete(call: Call, args: Administered) -> None:
    drive = args.open(Access(call), "organizer")
    if call.db.first("drive_files", parent_id=drive["id"], is_trashed=False):
        raise forbidden("cannotDeleteResourceWithChildren", "This resource cannot be deleted because it has children.")
    moving.destroy(call, drive)


@route("drives.hide", "POST drives/{driveId}/hide", Drive)
def hide(call: Call, args: OnDrive) -> Json:
    return _set_hidden(call, args, is_hidden=True)


@route("drives.unhide", "POST drives/{driveId}/unhide", Drive)
def unhide(call: Call, args: OnDrive) -> Json:
    return _set_hidden(call, args, is_hidden=False)


def _set_hidden(call: Call, args: OnDrive, *, is_hidden: bool) -> Json:
    drive = (access := Access(call)).open_drive(args.drive_id)
    metadata.set_view(call, drive, is_hidden=is_hidden)
    return drive_view(access, drive, args.wanted(USUAL_OF_DRIVE))
