"""The addresses at which people open a file, and those from which clients export and download it."""

import re
from dataclasses import replace
from urllib.parse import quote, urlencode

from soundstage_replicas.plugin import Json, Request
from soundstage_replicas.services.google.common.errors import Lacking
from soundstage_replicas.services.google.drive import BASE_URL, DOWNLOADS, EDITORS_HOST, LINK_HOSTS
from soundstage_replicas.services.google.drive.files import formats
from soundstage_replicas.services.google.drive.files.content import EDITORS
from soundstage_replicas.services.google.drive.kinds import DOCUMENT, FOLDER, SPREADSHEET
from soundstage_replicas.services.google.drive.schema import Call

_EDITORS_PATHS = {DOCUMENT: "document", SPREADSHEET: "spreadsheets", formats.PRESENTATION: "presentation"}
_EXPORT_PATHS = {DOCUMENT: "feeds/download/documents/export/Export", SPREADSHEET: "spreadsheets/export"}
_EXPORT = re.compile(
    rf"/(?:(?:document|spreadsheets)(?:/u/\d+)?/d/(?P<id>[^/]+)/export/?|{'|'.join(_EXPORT_PATHS.values())})"
)
_EXPORT_PARAMETERS = {"id", "key", "format", "exportFormat", "gid", "access_token", "usp", "authuser"}
_DOWNLOAD = re.compile(r"(?:/u/\d+)?/(?:uc|download)")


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
    start = f"https://{EDITORS_HOST}/{_EXPORT_PATHS[file['mime_type']]}?{urlencode({'id': file['id']})}"
    return {it: f"{start}&exportFormat={formats.EXTENSIONS[it]}" for it in editor.exports if it in formats.EXTENSIONS}


def as_api_request(call: Call) -> Request:
    """The request to the API that does what a link does. One for an export keeps its host, and so may name a sheet."""
    request, url = call.request, call.request.target
    if f"{url.hostname}{url.path}".startswith(f"{DOWNLOADS}/"):
        return replace(request, url=request.url.replace("/download/", "/", 1))
    if url.hostname not in LINK_HOSTS:
        return request
    try:
        return replace(request, method="GET", url=_api_url(request))
    except Lacking as error:
        call.gap = error.gap
        raise error.styled("both") from None


def _api_url(request: Request) -> str:
    url, query = request.target, dict(request.query)
    export = _EXPORT.fullmatch(url.path) if url.hostname == EDITORS_HOST else None
    if request.method not in ("GET", "HEAD") or not (export or _DOWNLOAD.fullmatch(url.path)):
        raise Lacking("The website of Drive, Sheets and Docs, apart from its links to export and to download,")
    file_id = (export and export["id"]) or quote(query.get("id") or query.get("key") or "-", safe="")
    kept: dict[str, str] = {name: query[name] for name in ("access_token", "gid") if name in query}
    if not export:
        return f"{BASE_URL}/files/{file_id}?{urlencode({'alt': 'media', **kept})}"
    if unknown := sorted(query.keys() - _EXPORT_PARAMETERS):
        raise Lacking(f"The parameter {unknown[0][:100]} of an export link")
    extension = query.get("exportFormat") or query.get("format") or ("xlsx" if "spreadsheets" in url.path else "html")
    wanted = {"mimeType": formats.BY_EXTENSION.get({"markdown": "md"}.get(extension, extension), extension), **kept}
    return f"https://{EDITORS_HOST}/drive/v3/files/{file_id}/export?{urlencode(wanted)}"
