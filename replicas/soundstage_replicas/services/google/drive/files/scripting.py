"""A task's calls. They can upload a text as `content`, and need not ask for fields or for shared drives."""

from hashlib import sha256

from soundstage_replicas.plugin import BadInput, Json, Request
from soundstage_replicas.services.google.drive import BASE_URL
from soundstage_replicas.services.google.drive.files.api import ROUTER

UPLOADS = "files.create", "files.update"

_NEED_FIELDS = "about.", "comments.", "replies."


def request_for(method: str, arguments: Json) -> Request:
    route = ROUTER.named(method)
    known = route.models["args"].model_fields if "args" in route.models else {}
    usual: Json = {"supportsAllDrives": True} if "supports_all_drives" in known else {}
    arguments = usual | ({"fields": "*"} if method.startswith(_NEED_FIELDS) else {}) | arguments
    if method not in UPLOADS or "content" not in arguments:
        return route.write(f"{BASE_URL}/", arguments)
    text, media_type = arguments.pop("content"), arguments.pop("contentType", "")
    if not (isinstance(text, str) and isinstance(media_type, str) and media_type.isprintable()):
        raise BadInput(f"the content of {method} must be a text, and its contentType a media type")
    metadata = route.write(f"{BASE_URL.replace('/drive/', '/upload/drive/')}/", arguments)
    cut = sha256(metadata.body + text.encode()).hexdigest()
    parts = ("application/json", metadata.body.decode()), (media_type, text)
    body = "".join(f"--{cut}\r\nContent-Type: {kind}\r\n\r\n{part}\r\n" for kind, part in parts) + f"--{cut}--"
    return Request(route.method, metadata.url, {"content-type": f"multipart/related; boundary={cut}"}, body.encode())
