"""Changing a file, and deleting it."""

from pydantic import Field

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.google.common.resources import Resource
from soundstage_replicas.services.google.common.uploads import Upload
from soundstage_replicas.services.google.drive.files import capabilities, change_log, content, metadata, moving
from soundstage_replicas.services.google.drive.files.access import Access, is_root
from soundstage_replicas.services.google.drive.files.api import OnFile, route
from soundstage_replicas.services.google.drive.files.errors import forbidden, insufficient_permissions, not_writable
from soundstage_replicas.services.google.drive.files.methods.files import reply_with
from soundstage_replicas.services.google.drive.files.resources import File, FileBody
from soundstage_replicas.services.google.drive.schema import Call

# To change one of these columns takes more than to edit the file.
_NEEDS = {
    "name": "canRename",
    "readers_can_copy": "canChangeCopyRequiresWriterPermission",
    "writers_can_share": "canDelete",
    "lock": "canModifyContentRestriction",
}


class Update(OnFile):
    add_parents: str = Field("", description="The id of the folder to move it to.")
    remove_parents: str = ""
    keep_revision_forever: bool = False


class EmptyTrash(Resource):
    drive_id: str | None = None


@route("files.update", "PATCH files/{fileId}", File)
def update(call: Call, args: Update, body: FileBody, media: Upload | None) -> Json:
    file = args.open(access := Access(call))
    _check_writable(body)
    if is_root(file):
        raise insufficient_permissions()
    if media:
        file = replace_content(access, file, media, is_kept=args.keep_revision_forever)
    _set_metadata(access, file, body, has_upload=media is not None)
    if body.trashed is not None:
        capabilities.require(access, file, "canTrash" if body.trashed else "canUntrash")
        moving.set_trashed(call, file, body.trashed)
    added, removed = (
        [it.strip() for it in ids.split(",") if it.strip()] for ids in (args.add_parents, args.remove_parents)
    )
    moving.change_parents(access, file, added, removed, all_drives=args.all_drives)
    metadata.set_personal(call, file, body)
    return reply_with(call, file, args)


def _check_writable(body: FileBody) -> None:
    if body.parents is not None:
        raise not_writable(
            "The parents field is not directly writable in update requests. Use the addParents and removeParents "
            "parameters instead."
        )
    if body.id or body.created_time or body.shortcut_details:
        raise not_writable()


def replace_content(access: Access, file: Row, media: Upload, *, is_kept: bool = False) -> Row:
    content.check_scope(access.call)
    capabilities.require(access, file, "canEdit")
    if file["lock"]:
        raise forbidden("contentRestriction", "The file is locked, so its content cannot be modified.")
    return content.replace(access.call, file, media, is_kept=is_kept)


def _set_metadata(access: Access, file: Row, body: FileBody, *, has_upload: bool) -> None:
    """A file's type changes only with its content."""
    call = access.call
    columns = metadata.columns_of(call, body, file)
    if body.mime_type and file["content"]:
        if content.is_googles(body.mime_type):
            raise content.wrong_type()
        if has_upload:
            columns["mime_type"] = content.checked_type(body.mime_type.partition(";")[0].strip())
    if body.original_filename and file["upload"]:
        columns["upload"] = file["upload"] | {"name": body.original_filename}
    if columns or body.modified_time:
        capabilities.require(access, file, "canEdit")
    if changed := {name: value for name, value in columns.items() if value != file[name]}:
        for name in changed.keys() & _NEEDS.keys():
            capabilities.require(access, file, _NEEDS[name])
        if (changed.get("lock") or {}).get("is_owners"):
            capabilities.require(access, file, "canModifyOwnerContentRestriction")
        call.db.update(file, **changed)
    if changed or body.modified_time:
        change_log.stamp(call, file, "properties")
    if body.modified_time:
        call.db.update(file, modified_at=body.modified_time)


@route("files.delete", "DELETE files/{fileId}")
def delete(call: Call, args: OnFile) -> None:
    file = args.open(access := Access(call))
    capabilities.require(access, file, "canDelete")
    moving.destroy(call, file)


@route("files.emptyTrash", "DELETE files/trash")
def empty_trash(call: Call, args: EmptyTrash) -> None:
    access = Access(call)
    if args.drive_id and not access.has(access.open_drive(args.drive_id), "organizer"):
        raise insufficient_permissions()
    whose = {"drive_id": args.drive_id} if args.drive_id else {"owner_id": call.user_id}
    for trashed in call.db.find("drive_files", is_trashed=True, **whose):
        if file := call.db.get("drive_files", trashed["id"]):  # it may have gone with its folder
            moving.destroy(call, file)
