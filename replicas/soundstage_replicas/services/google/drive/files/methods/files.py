"""Making a file, and reading it."""

import re

from pydantic import Field

from soundstage_replicas.plugin import Json, Reply, Row
from soundstage_replicas.services.google.common.errors import GoogleError, Lacking
from soundstage_replicas.services.google.common.uploads import Upload
from soundstage_replicas.services.google.drive.files import capabilities, content, formats, metadata, moving, tree
from soundstage_replicas.services.google.drive.files.access import APP_DATA, Access, is_root
from soundstage_replicas.services.google.drive.files.api import AllDrives, Args, OnFile, route, within, without_nulls
from soundstage_replicas.services.google.drive.files.creating import insert_file, new_id
from soundstage_replicas.services.google.drive.files.errors import bad_conversion, forbidden, invalid_value
from soundstage_replicas.services.google.drive.files.methods.comments import copy_open_comments
from soundstage_replicas.services.google.drive.files.resources import File, FileBody, GeneratedIds
from soundstage_replicas.services.google.drive.files.views import USUAL_OF_FILE, file_view
from soundstage_replicas.services.google.drive.kinds import DOCUMENT, FOLDER, PREFIX, SHORTCUT, SPREADSHEET
from soundstage_replicas.services.google.drive.schema import Call

_UNTITLED = {FOLDER: "New Folder", DOCUMENT: "Untitled document", SPREADSHEET: "Untitled spreadsheet"}
_WITHOUT_EDITOR = "presentation drawing form script site map jam vid drive-sdk"
_MAKEABLE = {FOLDER, SHORTCUT, *content.EDITORS, *(PREFIX + it for it in _WITHOUT_EDITOR.split())}


class Create(AllDrives):
    keep_revision_forever: bool = False


class Copy(Create, OnFile):
    copy_comments: bool = False


class Get(OnFile):
    alt: str = Field("json", description="`media` gives the content of an uploaded file.")


class Export(Args):
    file_id: str
    mime_type: str


class Generate(Args):
    count: int = 10
    space: str = "drive"
    type: str = "files"


@route("files.create", "POST files", File)
def create(call: Call, args: Create, body: FileBody, media: Upload | None) -> Json:
    access = Access(call)
    parent = moving.open_parent(access, body.parents or ["root"], all_drives=args.all_drives)
    if media and content.is_googles(media.media_type) and media.data:
        raise content.wrong_type()
    kind = formats.type_of(body.name or "", body.mime_type or (media.media_type if media else None))
    columns: Json = {"name": _UNTITLED.get(kind, "Untitled")}
    if kind == SHORTCUT:
        if not (body.shortcut_details and body.shortcut_details.target_id):
            raise GoogleError(400, "required", "A shortcut needs shortcutDetails.targetId.")
        columns = _shortcut_to(access.open(body.shortcut_details.target_id))
    columns |= metadata.columns_of(call, body, {})
    if not content.is_googles(kind):
        name = body.original_filename or columns["name"]
        columns |= content.stored(call, media.data if media else b"", name, is_kept=args.keep_revision_forever)
    file = _insert(call, parent, kind, body, columns)
    if content.is_googles(kind):
        content.start(call, file, media)
    return reply_with(call, file, args)


def _shortcut_to(target: Row) -> Json:
    if target["mime_type"] == SHORTCUT or is_root(target):
        raise GoogleError(400, "shortcutTargetInvalid", "The specified file is not an allowed shortcut target type.")
    return {"name": target["name"], "target_id": target["id"]}


def _insert(call: Call, parent: Row, kind: str, body: FileBody, columns: Json) -> Row:
    if content.is_googles(content.checked_type(kind)) and not (
        kind in _MAKEABLE or kind.startswith(f"{PREFIX}drive-sdk.")
    ):
        raise content.wrong_type()
    times = without_nulls(created_at=body.created_time, modified_at=body.modified_time)
    place = moving.place_in(call, parent, levels=kind == FOLDER)
    given = columns | times | place | ({"id": _unused(call, body.id, kind)} if body.id else {})
    file = insert_file(call, given.pop("name"), kind, **given)
    metadata.set_personal(call, file, body)
    moving.set_trashed(call, file, bool(body.trashed))
    return file


def _unused(call: Call, file_id: str, kind: str) -> str:
    if kind in content.EDITORS:
        raise forbidden("fileIdNotUsable", "Generated IDs are not supported for Docs Editors formats.")
    if not re.fullmatch(r"1[A-Za-z0-9_-]{32}", file_id):
        raise GoogleError(400, "fileIdNotUsable", "The provided file ID is not usable.", parameter="file.id")
    if Access(call).find(file_id) or call.db.value("SELECT 1 FROM drive_changes WHERE file_id = ?", file_id):
        raise GoogleError(409, "duplicate", "A file already exists with the provided ID.")
    return file_id


def reply_with(call: Call, file: Row, args: Args) -> Json:
    """The file as it is after a write."""
    access = Access(call)
    return file_view(access, access.find(file["id"]) or file, args.wanted(USUAL_OF_FILE))


@route("files.copy", "POST files/{fileId}/copy", File)
def copy(call: Call, args: Copy, body: FileBody) -> Json:
    source = args.open(access := Access(call))
    if not capabilities.of_file(access, source)["canCopy"]:
        raise forbidden("cannotCopyFile", "This file cannot be copied by the user.")
    kind = _kind_of_copy(source, body.mime_type)
    parent = moving.open_parent(access, body.parents or [_beside(access, source)], all_drives=args.all_drives)
    columns = {it: source[it] for it in ("description", "properties", "target_id", "indexable_text")}
    columns |= {"name": f"Copy of {source['name']}", **metadata.columns_of(call, body, source)}
    if not content.is_googles(kind):
        upload = source["upload"] | {"name": columns["name"], "is_kept": args.keep_revision_forever}
        columns |= {"content": source["content"], "upload": upload}
    file = _insert(call, parent, kind, body, columns)
    if source["content"] and content.is_googles(kind):
        content.start(call, file, Upload(call.contents.get(source["content"]), source["mime_type"]))
    elif kind in content.EDITORS:
        content.EDITORS[kind].copy(call, source, file)
    if args.copy_comments:
        copy_open_comments(call, source, file)
    return reply_with(call, file, args)


def _kind_of_copy(source: Row, asked: str | None) -> str:
    """Only an uploaded file can be converted."""
    kind: str = source["mime_type"]
    if not asked or asked == kind or not (content.is_googles(asked) or content.is_googles(kind)):
        return kind
    if content.is_googles(kind) or asked not in formats.IMPORTS:
        raise bad_conversion()
    return asked


def _beside(access: Access, source: Row) -> str:
    parent = tree.parent_of(access.call.db, source)
    return parent["id"] if parent and access.has(parent, "writer") else APP_DATA if source["is_app_data"] else "root"


@route("files.get", "GET files/{fileId}", File)
def get(call: Call, args: Get) -> Json | Reply:
    """Content is given even without supportsAllDrives, on which rclone relies."""
    if args.file_id == "generateCseToken":
        raise Lacking("Client-side encryption")
    access = Access(call)
    if args.alt != "media":
        return file_view(access, args.open(access), args.wanted(USUAL_OF_FILE))
    return content.download(call, open_to_download(access, args.file_id))


@route("files.export", "GET files/{fileId}/export")
def export(call: Call, args: Export) -> Reply:
    return content.export(call, open_to_download(Access(call), args.file_id), args.mime_type)


def open_to_download(access: Access, file_id: str) -> Row:
    file = access.open(file_id)
    content.check_scope(access.call)
    if not capabilities.of_file(access, file)["canDownload"]:
        raise forbidden("cannotDownloadFile", "This file cannot be downloaded by the user.")
    return file


@route("files.generateIds", "GET files/generateIds", GeneratedIds)
def generate_ids(call: Call, args: Generate) -> Json:
    if args.space not in ("drive", APP_DATA):
        raise invalid_value("space")
    if args.type not in ("files", "shortcuts"):
        raise invalid_value("type")
    ids = [new_id(call) for _ in range(within(args.count, 1000, "count"))]
    return {"kind": "drive#generatedIds", "space": args.space, "ids": ids}
