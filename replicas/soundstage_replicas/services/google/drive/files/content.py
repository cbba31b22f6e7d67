"""What a file holds: storing an upload, and converting to and from the editors' kinds of file."""

import re

from soundstage_replicas.plugin import Json, Reply, Row, ranged_reply
from soundstage_replicas.services.google.common.errors import GoogleError, Lacking
from soundstage_replicas.services.google.common.uploads import Upload
from soundstage_replicas.services.google.drive import scopes
from soundstage_replicas.services.google.drive.docs import conversion as docs
from soundstage_replicas.services.google.drive.editor import Editor
from soundstage_replicas.services.google.drive.files import change_log, formats
from soundstage_replicas.services.google.drive.files.errors import bad_conversion, forbidden
from soundstage_replicas.services.google.drive.files.seeding import describe_upload
from soundstage_replicas.services.google.drive.kinds import DOCUMENT, FOLDER, PREFIX, SHORTCUT, SPREADSHEET
from soundstage_replicas.services.google.drive.schema import Call
from soundstage_replicas.services.google.drive.sheets import conversion as sheets

EDITORS: dict[str, Editor] = {DOCUMENT: docs.EDITOR, SPREADSHEET: sheets.EDITOR}
MAX_EXPORT_BYTES = 10 * 1024 * 1024  # as at Google

_MEDIA_TYPE = re.compile(r"[!-.0-~]{1,127}/[!-.0-~]{1,127}")
_WHEN_UNTOLD = {DOCUMENT: ("docx", "txt"), SPREADSHEET: ("xlsx", "csv")}  # for a zip file, and for any other


def is_googles(mime_type: str) -> bool:
    return mime_type.startswith(PREFIX)


def checked_type(mime_type: str) -> str:
    if not _MEDIA_TYPE.fullmatch(mime_type):
        raise wrong_type()
    return mime_type


def wrong_type() -> GoogleError:
    return GoogleError(400, "invalidContentType", "Invalid MIME type provided for the uploaded content.")


def check_scope(call: Call) -> None:
    """The scopes for metadata open some methods that can also read or write content."""
    held = scopes.held(call)
    is_only_metadata = held and all(it.startswith(scopes.METADATA) for it in held)
    if is_only_metadata and not call.tolerates("Google gives no content to the scopes for metadata"):
        raise forbidden("appNotAuthorizedToFile", "The user has not granted the app access to the file's content.")


def stored(call: Call, data: bytes, name: str, *, is_kept: bool = False) -> Json:
    """The columns of a file with these bytes."""
    return {"content": call.contents.put(data), "upload": describe_upload(data, name, is_kept=is_kept)}


def start(call: Call, file: Row, upload: Upload | None) -> None:
    """Fill a new file of one of Google's own kinds."""
    if editor := EDITORS.get(file["mime_type"]):
        editor.start(call, file)
    if upload and upload.data:
        _convert(call, file, upload)


def replace(call: Call, file: Row, upload: Upload, *, is_kept: bool = False) -> Row:
    if is_googles(file["mime_type"]):
        _convert(call, file, upload)
        return change_log.stamp(call, file, "content")
    if is_googles(upload.media_type):
        raise wrong_type()
    with call.db.automatic():
        call.db.insert("drive_revisions", **head_revision(file))
    call.db.update(file, **stored(call, upload.data, file["name"], is_kept=is_kept))
    return change_log.stamp(call, file, "content")


def head_revision(file: Row) -> Json:
    """In the shape of a row of drive_revisions."""
    same = "revision", "mime_type", "content", "upload", "modified_at", "modified_by"
    return {"file_id": file["id"], **{it: file[it] for it in same}}


def _convert(call: Call, file: Row, upload: Upload) -> None:
    kind, given = file["mime_type"], formats.type_of(file["name"], upload.media_type)
    if kind in _WHEN_UNTOLD and (given == formats.UNKNOWN or (given, kind) == ("text/plain", SPREADSHEET)):
        given = formats.BY_EXTENSION[_WHEN_UNTOLD[kind][not upload.data.startswith(b"PK\x03\x04")]]
    if kind in EDITORS and given in EDITORS[kind].imports:
        EDITORS[kind].load(call, file, upload.data, given)
    elif given in formats.IMPORTS.get(kind, ()):
        raise Lacking(f"Converting {given} to {kind}")
    else:
        raise wrong_type() if is_googles(given) or kind not in formats.IMPORTS else bad_conversion()


def download(call: Call, revision: Json) -> Reply:
    """That of a file, or of one of its revisions."""
    if not revision["content"]:
        message = "Only files with binary content can be downloaded. Use Export with Docs Editors files."
        raise forbidden("fileNotDownloadable", message, parameter="alt")
    media_type = revision["mime_type"] if _MEDIA_TYPE.fullmatch(revision["mime_type"]) else formats.UNKNOWN
    headers = {"content-type": media_type, "content-disposition": "attachment"}
    return ranged_reply(call.contents.get(revision["content"]), call.request.headers.get("range", ""), headers)


def export(call: Call, file: Row, media_type: str) -> Reply:
    kind = file["mime_type"]
    if kind in (FOLDER, SHORTCUT) or not is_googles(kind):
        raise forbidden("fileNotExportable", "Export only supports Docs Editors files.")
    if kind not in EDITORS:
        raise Lacking(f"The content of {kind[:100]}")
    if media_type not in EDITORS[kind].exports:
        raise bad_conversion()
    data = EDITORS[kind].export(call, file, media_type)
    if len(data) > MAX_EXPORT_BYTES:
        raise forbidden("exportSizeLimitExceeded", "This file is too large to be exported.")
    return Reply(200, {"content-type": media_type, "content-disposition": "attachment"}, data)
