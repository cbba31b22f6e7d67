"""The addresses at which people open a file, and those from which clients export it."""

from dataclasses import replace
from urllib.parse import quote, urlencode

from soundstage_replicas.plugin import Json, Request
from soundstage_replicas.services.google.drive import BASE_URL, DOWNLOADS, EXPORTS
from soundstage_replicas.services.google.drive.files import formats
from soundstage_replicas.services.google.drive.files.content import EDITORS
from soundstage_replicas.services.google.drive.kinds import DOCUMENT, FOLDER, SPREADSHEET

_EDITORS_PATHS = {DOCUMENT: "document", SPREADSHEET: "spreadsheets", formats.PRESENTATION: "presentation"}


def view_link(file: Json) -> str:
    file_id = quote(file["id"], safe="")
    if path := _EDITORS_PATHS.get(file["mime_type"]):
        return f"https://docs.google.com/{path}/d/{file_id}/edit?usp=drivesdk"
    if file["mime_type"] == FOLDER:
        return f"https://drive.google.com/drive/folders/{file_id}"
    return f"https://drive.google.com/file/d/{file_id}/view?usp=drivesdk"


def content_link(file: Json) -> str | None:
    return file["content"] and f"https://drive.google.com/uc?{urlencode({'id': file['id'], 'export': 'download'})}"


def icon_link(file: Json) -> str:
    return f"https://drive-thirdparty.googleusercontent.com/16/type/{file['mime_type']}"


def export_links(file: Json) -> dict[str, str] | None:
    if (editor := EDITORS.get(file["mime_type"])) is None:
        return None
    start = f"https://{EXPORTS[file['mime_type']]}?{urlencode({'id': file['id']})}"
    return {it: f"{start}&exportFormat={formats.EXTENSIONS[it]}" for it in editor.exports if it in formats.EXTENSIONS}


def as_api_request(request: Request) -> Request:
    """rclone follows a file's exportLinks, and Google's Java client downloads from a path of its own."""
    place = f"{request.target.hostname}{request.target.path}"
    if place.startswith(f"{DOWNLOADS}/"):
        return replace(request, url=request.url.replace("/download/", "/", 1))
    if place not in EXPORTS.values():
        return request
    query = dict(request.query)
    file_id, extension = quote(query.pop("id", "") or "-", safe=""), query.pop("exportFormat", "")
    query["mimeType"] = formats.BY_EXTENSION.get(extension, extension)
    return replace(request, url=f"{BASE_URL}/files/{file_id}/export?{urlencode(query)}")
