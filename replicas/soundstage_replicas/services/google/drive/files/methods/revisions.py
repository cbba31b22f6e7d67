"""What a file held before. Of a document or a spreadsheet, only the newest revision is kept."""

from soundstage_replicas.plugin import Json, Reply, Row, format_stamp
from soundstage_replicas.services.google.common.errors import GoogleError, Lacking
from soundstage_replicas.services.google.drive.files import capabilities, content, links
from soundstage_replicas.services.google.drive.files.access import Access
from soundstage_replicas.services.google.drive.files.api import Args, Paged, picked, route
from soundstage_replicas.services.google.drive.files.errors import forbidden, part_not_found
from soundstage_replicas.services.google.drive.files.people import user_view
from soundstage_replicas.services.google.drive.files.resources import Revision, RevisionBody, RevisionList
from soundstage_replicas.services.google.drive.kinds import FOLDER, SHORTCUT
from soundstage_replicas.services.google.drive.schema import Call

_USUAL = "kind", "id", "mimeType", "modifiedTime"


class OnRevisions(Args):
    file_id: str

    def revisions(self, call: Call) -> list[Row]:
        """The last is the file's own row."""
        file = (access := Access(call)).open(self.file_id)
        if file["mime_type"] in (FOLDER, SHORTCUT):
            raise forbidden("revisionsNotSupported", "The file does not support revisions.")
        capabilities.require(access, file, "canReadRevisions")
        return [*call.db.find("drive_revisions", file_id=file["id"]), file]


class List(OnRevisions, Paged):
    pass


class OnRevision(OnRevisions):
    revision_id: str

    def revision(self, call: Call) -> Row:
        revisions = self.revisions(call)
        by_id = {str(it["revision"]): it for it in revisions} | {"head": revisions[-1]}
        if self.revision_id in by_id:
            return by_id[self.revision_id]
        if not revisions[-1]["content"] and self.revision_id in map(str, range(1, revisions[-1]["revision"])):
            raise Lacking("An earlier revision of a document or a spreadsheet")
        raise part_not_found("revision", self.revision_id)


class Get(OnRevision):
    alt: str = "json"


@route("revisions.list", "GET files/{fileId}/revisions", RevisionList)
def list_revisions(call: Call, args: List) -> Json:
    found = {f"{it['revision']:012}": it for it in args.revisions(call)}
    page, more = args.page("revisions", found, args.size(200, 1000))
    wanted = args.wanted(_USUAL, "revisions")
    return {"kind": "drive#revisionList", **more, "revisions": [picked(wanted, _fields(call, it)) for it in page]}


@route("revisions.get", "GET files/{fileId}/revisions/{revisionId}", Revision)
def get(call: Call, args: Get) -> Json | Reply:
    revision = args.revision(call)
    if args.alt != "media":
        return picked(args.wanted(_USUAL), _fields(call, revision))
    content.check_scope(call)
    return content.download(call, revision)


@route("revisions.update", "PATCH files/{fileId}/revisions/{revisionId}", Revision)
def update(call: Call, args: OnRevision, body: RevisionBody) -> Json:
    revision = args.revision(call)
    if body.published or body.publish_auto or body.published_outside_domain:
        raise Lacking("Publishing a revision")
    if revision["upload"] and body.keep_forever is not None:
        revision = call.db.update(revision, upload=revision["upload"] | {"is_kept": body.keep_forever})
    return picked(args.wanted(_USUAL), _fields(call, revision))


@route("revisions.delete", "DELETE files/{fileId}/revisions/{revisionId}")
def delete(call: Call, args: OnRevision) -> None:
    revision, (*earlier, _) = args.revision(call), args.revisions(call)
    if not revision["content"]:
        raise GoogleError(400, "revisionDeletionNotSupported", "The file does not support deleting revisions.")
    if not earlier:
        raise GoogleError(400, "cannotDeleteOnlyRevision", "The last remaining revision of a file cannot be deleted.")
    if revision.table == "drive_files":
        raise Lacking("Deleting the newest revision")
    call.db.delete(revision)


def _fields(call: Call, revision: Row) -> Json:
    fields = {
        "kind": "drive#revision",
        "id": str(revision["revision"]),
        "mimeType": revision["mime_type"],
        "modifiedTime": format_stamp(revision["modified_at"]),
        "published": False,
        "lastModifyingUser": user_view(call, revision["modified_by"]),
    }
    if upload := revision["upload"]:
        sums = {"md5Checksum": upload["md5"], "size": str(upload["size"])}
        return fields | sums | {"keepForever": upload["is_kept"], "originalFilename": upload["name"]}
    return fields | {"exportLinks": links.export_links(revision)}
