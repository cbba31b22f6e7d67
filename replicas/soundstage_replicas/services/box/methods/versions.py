"""A file's earlier versions."""

from pydantic import Field

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.box import api, item_rules, storage
from soundstage_replicas.services.box.api import Model, OneFile, Paged, Reference
from soundstage_replicas.services.box.errors import BoxError, invalid
from soundstage_replicas.services.box.schema import Call
from soundstage_replicas.services.box.tree import Tree
from soundstage_replicas.services.box.views.common import Views, when


class ListVersions(OneFile, Paged):
    limit: int = Field(1000, ge=1)


class OneVersion(OneFile):
    version_id: str


class Untrash(Model):
    trashed_at: str | None = None


@api.route("versions.list", "GET files/{file_id}/versions")
def list_versions(call: Call, args: ListVersions) -> Json:
    """The current one is left out."""
    earlier = storage.versions_of(call, Tree(call).open("file", args.file_id, "preview"))[1:]
    return api.offset_page(earlier, args, lambda version: _view(Views(call), version))


@api.route("versions.get", "GET files/{file_id}/versions/{version_id}")
def get(call: Call, args: OneVersion) -> Json:
    file = Tree(call).open("file", args.file_id, "preview")
    return _view(Views(call), storage.find_version(call, file, args.version_id))


@api.route("versions.delete", "DELETE files/{file_id}/versions/{version_id}")
def delete(call: Call, args: OneVersion) -> None:
    file = Tree(call).open("file", args.file_id, "edit")
    api.check_precondition(call, file)
    version = storage.find_version(call, file, args.version_id)
    if version == storage.versions_of(call, file)[0]:
        raise BoxError(400, "bad_request", "The current version cannot be deleted")
    call.db.update(version, trashed_at=version["trashed_at"] or call.now, trashed_by_id=call.user_id)


@api.route("versions.restore", "PUT files/{file_id}/versions/{version_id}")
def restore(call: Call, args: OneVersion, body: Untrash) -> Json:
    version = storage.find_version(call, Tree(call).open("file", args.file_id, "edit"), args.version_id)
    if body.trashed_at is not None:
        raise invalid("trashed_at", "It can only be set to null.")
    if version["trashed_at"]:
        version = call.db.update(
            version, trashed_at=None, trashed_by_id=None, restored_at=call.now, restored_by_id=call.user_id
        )
    return _view(Views(call), version)


@api.route("versions.promote", "POST files/{file_id}/versions/current", 201)
def promote(call: Call, args: OneFile, body: Reference) -> Json:
    """A copy of the old version, with its name, becomes the newest."""
    file = Tree(call).open("file", args.file_id, "edit")
    item_rules.refuse_locked_file(call, file)
    old = storage.find_version(call, file, body.id)
    file = storage.replace_content(call, file, storage.bytes_of(call, file, old["id"]), old["name"])
    item_rules.record_event(call, "ITEM_MAKE_CURRENT_VERSION", file)
    return _view(Views(call), storage.versions_of(call, file)[0])


def _view(views: Views, version: Row) -> Json:
    author = views.person(version["modified_by_id"])
    standard = {
        "name": version["name"],
        "size": version["size"],
        **{
            name: when(version[name])
            for name in ("created_at", "modified_at", "trashed_at", "restored_at", "purged_at")
        },
        "modified_by": author,
        **{
            name: version[f"{name}_id"] and views.person(version[f"{name}_id"])
            for name in ("trashed_by", "restored_by")
        },
        "uploader_display_name": author["name"],
    }
    mini = {"type": "file_version", "id": version["id"], "sha1": version["sha_1"]}
    return views.pick({**mini, **standard, "version_number": str(version["version_number"])}, mini, standard)
