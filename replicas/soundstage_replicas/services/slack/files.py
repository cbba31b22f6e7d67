"""Finding files, who may see them, and Slack's names for their types."""

from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import quote

from soundstage_replicas.plugin import Row
from soundstage_replicas.services.slack.app import FILES_HOST
from soundstage_replicas.services.slack.channels import VISIBLE_IDS
from soundstage_replicas.services.slack.errors import SlackError
from soundstage_replicas.services.slack.schema import Call

SHARES = "file_messages JOIN messages USING (message_id)"
# Its two parameters are both the viewer's id.
IS_VISIBLE = f"(user_id = ? OR file_id IN (SELECT file_id FROM {SHARES} WHERE channel_id IN ({VISIBLE_IDS})))"


class FileType(NamedTuple):
    label: str
    mimetype: str = "text/plain"
    extensions: tuple[str, ...] = ()  # besides the type's own name


_OFFICE = "application/vnd.openxmlformats-officedocument"
FILE_TYPES = {
    "binary": FileType("Binary", "application/octet-stream"),
    "c": FileType("C", extensions=("h",)),
    "cpp": FileType("C++"),
    "csharp": FileType("C#", extensions=("cs",)),
    "css": FileType("CSS"),
    "csv": FileType("CSV", "text/csv"),
    "diff": FileType("Diff", extensions=("patch",)),
    "docx": FileType("Word Document", f"{_OFFICE}.wordprocessingml.document"),
    "gif": FileType("GIF", "image/gif"),
    "go": FileType("Go"),
    "gzip": FileType("GZip", "application/x-gzip", ("gz", "tgz")),
    "html": FileType("HTML", extensions=("htm",)),
    "java": FileType("Java"),
    "javascript": FileType("JavaScript", extensions=("js",)),
    "jpg": FileType("JPEG", "image/jpeg", ("jpeg",)),
    "json": FileType("JSON"),
    "markdown": FileType("Markdown (raw)", extensions=("md",)),
    "mp3": FileType("MP3", "audio/mpeg"),
    "mp4": FileType("MPEG 4 Video", "video/mp4"),
    "pdf": FileType("PDF", "application/pdf"),
    "png": FileType("PNG", "image/png"),
    "pptx": FileType("PowerPoint Presentation", f"{_OFFICE}.presentationml.presentation"),
    "python": FileType("Python", extensions=("py",)),
    "ruby": FileType("Ruby", extensions=("rb",)),
    "rust": FileType("Rust", extensions=("rs",)),
    "shell": FileType("Shell", extensions=("sh",)),
    "sql": FileType("SQL"),
    "svg": FileType("SVG", "image/svg+xml"),
    "text": FileType("Plain Text", extensions=("txt", "log")),
    "tsv": FileType("TSV"),
    "typescript": FileType("TypeScript", extensions=("ts",)),
    "xlsx": FileType("Excel Spreadsheet", f"{_OFFICE}.spreadsheetml.sheet"),
    "xml": FileType("XML"),
    "yaml": FileType("YAML", extensions=("yml",)),
    "zip": FileType("Zip", "application/zip"),
}
_TYPE_OF_EXTENSION = {extension: name for name, kind in FILE_TYPES.items() for extension in (name, *kind.extensions)}


def type_of_name(file_name: str) -> str:
    return _TYPE_OF_EXTENSION.get(PurePosixPath(file_name).suffix[1:].lower(), "binary")


def type_name(file: Row) -> str:
    stored: str = file["file_type"] or type_of_name(file["file_name"] or "")
    return _TYPE_OF_EXTENSION.get(stored, stored)


def file_type(file: Row) -> FileType:
    name = type_name(file)
    return FILE_TYPES.get(name) or FileType(name.title())


def is_snippet(file: Row) -> bool:
    return file_type(file).mimetype.startswith("text/")


def url_name(file_name: str | None) -> str:
    return quote((file_name or "file").lower().replace(" ", "_"), safe="")


def private_folder(team_id: str, file_id: str) -> str:
    return f"https://{FILES_HOST}/files-pri/{team_id}-{file_id}"


def visible_file(call: Call, file_id: str) -> Row:
    found = call.db.select("files", f"WHERE file_id = ? AND {IS_VISIBLE}", file_id, call.user_id, call.user_id)
    if not found:
        raise SlackError("file_deleted" if call.db.get("deleted_files", file_id) else "file_not_found")
    return found[0]


def file_bytes(call: Call, file: Row) -> bytes:
    return call.contents.get(file["content"]) if file["content"] else b""


def attach(call: Call, file: Row, message: Row) -> None:
    link = {"file_id": file["file_id"], "message_id": message["message_id"]}
    if not call.db.first("file_messages", **link):
        call.db.insert("file_messages", file_message_id="-".join(link.values()), **link)
