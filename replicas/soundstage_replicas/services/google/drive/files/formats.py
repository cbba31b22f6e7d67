"""Media types: their extensions, and which of them Google converts."""

from soundstage_replicas.services.google.drive.kinds import DOCUMENT, PREFIX, SPREADSHEET

UNKNOWN = "application/octet-stream"
PRESENTATION = f"{PREFIX}presentation"

_OFFICE, _OPEN = "application/vnd.openxmlformats-officedocument.", "application/vnd.oasis.opendocument."
BY_EXTENSION = {
    "txt": "text/plain",
    "md": "text/markdown",
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
    "html": "text/html",
    "xml": "text/xml",
    "ics": "text/calendar",
    "json": "application/json",
    "pdf": "application/pdf",
    "zip": "application/zip",
    "epub": "application/epub+zip",
    "rtf": "application/rtf",
    "doc": "application/msword",
    "xls": "application/vnd.ms-excel",
    "ppt": "application/vnd.ms-powerpoint",
    "docx": f"{_OFFICE}wordprocessingml.document",
    "xlsx": f"{_OFFICE}spreadsheetml.sheet",
    "pptx": f"{_OFFICE}presentationml.presentation",
    "odt": f"{_OPEN}text",
    "ods": f"{_OPEN}spreadsheet",
    "odp": f"{_OPEN}presentation",
    "png": "image/png",
    "jpg": "image/jpeg",
    "jpeg": "image/jpeg",
    "gif": "image/gif",
    "bmp": "image/bmp",
    "svg": "image/svg+xml",
    "mp3": "audio/mpeg",
    "mp4": "video/mp4",
}
EXTENSIONS = {it: extension for extension, it in BY_EXTENSION.items()} | {
    "text/x-markdown": "md",
    "application/x-vnd.oasis.opendocument.spreadsheet": "ods",
}

_IMPORTED = {
    DOCUMENT: "txt md html pdf rtf doc docx odt png jpg gif bmp",
    SPREADSHEET: "csv tsv xls xlsx ods",
    PRESENTATION: "ppt pptx odp",
}
# By the kind of file that Google makes of them. Our editors take fewer.
IMPORTS = {kind: [BY_EXTENSION[it] for it in extensions.split()] for kind, extensions in _IMPORTED.items()}


def extension_of(name: str) -> str:
    return name.rpartition(".")[2] if "." in name else ""


def type_of(name: str, declared: str | None) -> str:
    """Drive goes by the name when it is told nothing better."""
    declared = (declared or "").partition(";")[0].strip()
    return declared if declared not in ("", UNKNOWN) else BY_EXTENSION.get(extension_of(name).lower(), UNKNOWN)
