"""Downloading: a redirect to the download host, which needs no token."""

import mimetypes
import re
from urllib.parse import quote, unquote

from soundstage_replicas.plugin import Reply, ranged_reply
from soundstage_replicas.services.box import api, item_rules, storage
from soundstage_replicas.services.box.api import OneFile
from soundstage_replicas.services.box.errors import not_found
from soundstage_replicas.services.box.methods.webhooks import is_awaited
from soundstage_replicas.services.box.schema import DOWNLOAD_HOST, Call
from soundstage_replicas.services.box.tree import Tree

_TYPES = mimetypes.MimeTypes(filenames=())  # Python's own table, which is the same on every machine


class Download(OneFile):
    version: str | None = None


@api.route("files.download", "GET files/{file_id}/content")
def download(call: Call, args: Download) -> Reply:
    file = Tree(call).open("file", args.file_id, "download")
    item_rules.refuse_prevented_download(call, file)
    content = storage.digest_of(call, file, storage.bytes_of(call, file, args.version))
    if is_awaited(call, "FILE.DOWNLOADED"):  # otherwise it stays a read, which leaves the clock alone
        item_rules.record_event(call, "ITEM_DOWNLOAD", file)
    # Clients drop their token on the way, so the URL holds the bytes' hash, which nobody can guess.
    return Reply(302, {"location": f"https://{DOWNLOAD_HOST}/d/1/{quote(file['id'], safe='')}/{content}/download"})


def serve(call: Call) -> Reply:
    parts = re.fullmatch(r"/d/1/([^/]+)/(\w+)/download", call.request.target.path)
    name = parts and call.db.value(
        """SELECT file.name FROM box_files file JOIN box_file_versions version ON version.file_id = file.id
           JOIN box_file_contents ON version_id = version.id
           WHERE file.id = ? AND content = ? AND item_status = 'active'""",
        *map(unquote, parts.groups()),
    )
    if not (parts and name) or call.request.method != "GET":
        raise not_found()
    headers = {**attachment(name), "accept-ranges": "bytes"}
    return ranged_reply(call.contents.get(parts[2]), call.request.headers.get("range", ""), headers)


def attachment(name: str) -> dict[str, str]:
    """The headers of a download."""
    return {
        "content-type": _TYPES.types_map[True].get(f".{name.rpartition('.')[2].lower()}", "application/octet-stream"),
        "content-disposition": f"attachment;filename=\"{quote(name, safe=' ')}\";filename*=UTF-8''{quote(name)}",
    }
