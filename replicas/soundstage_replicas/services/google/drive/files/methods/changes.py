"""The list of changes, and the channels that push them. What a channel is sent is in events.py."""

import re
from base64 import urlsafe_b64encode
from hashlib import sha256
from itertools import islice
from urllib.parse import quote

from soundstage_replicas.plugin import Json, format_stamp
from soundstage_replicas.services.google.common import channels
from soundstage_replicas.services.google.common.channels import Channel
from soundstage_replicas.services.google.drive import BASE_URL
from soundstage_replicas.services.google.drive.files.access import Access
from soundstage_replicas.services.google.drive.files.api import OnDrive, OnFile, Paged, route, without_nulls
from soundstage_replicas.services.google.drive.files.change_feed import Change, Filters, changes_in, passes
from soundstage_replicas.services.google.drive.files.errors import invalid_value
from soundstage_replicas.services.google.drive.files.resources import ChangeList, StartPageToken
from soundstage_replicas.services.google.drive.files.views import USUAL_OF_DRIVE, USUAL_OF_FILE, drive_view, file_view
from soundstage_replicas.services.google.drive.schema import Call

DEFAULT_SECONDS, MAX_SECONDS_OF_FILE, MAX_SECONDS_OF_CHANGES = 3600, 86_400, 604_800  # of a channel, as at Google

# The first entry to read. That of a later page adds the entry and the file at which the last page ended.
_TOKEN = re.compile(r"([0-9]{1,15})(?:\.([0-9]{1,15})\.(.+))?", re.DOTALL)


class List(Filters, Paged):
    page_token: str

    def start(self, access: Access) -> tuple[int, tuple[int, str]]:
        self.check_flags(access.call)
        if self.drive:
            access.open_drive(self.drive)
        if not (found := _TOKEN.fullmatch(self.page_token)) or int(found[1]) > _next_id(access.call):
            raise invalid_value("pageToken")
        return int(found[1]), (int(found[2] or 0), found[3] or "")


@route("changes.getStartPageToken", "GET changes/startPageToken", StartPageToken)
def get_start_page_token(call: Call, args: OnDrive) -> Json:
    if args.drive:
        Access(call).open_drive(args.drive)
    return {"kind": "drive#startPageToken", "startPageToken": str(_next_id(call))}


@route("changes.list", "GET changes", ChangeList)
def list_changes(call: Call, args: List) -> Json:
    size, (first, last) = args.size(100, 1000), args.start(access := Access(call))
    changes = changes_in(access, call.db.select("drive_changes", "WHERE id >= ? ORDER BY id", first))
    found = list(islice((it for it in changes if _key(it) > last and passes(access, it, args)), size + 1))
    if len(found) > size:
        token = {"nextPageToken": ".".join(map(str, (first, *_key(found[size - 1]))))}
    else:
        token = {"newStartPageToken": str(_next_id(call))}
    return {"kind": "drive#changeList", **token, "changes": [_view(access, it, args) for it in found[:size]]}


def _next_id(call: Call) -> int:
    return int(call.db.value("SELECT coalesce(max(id), 0) + 1 FROM drive_changes"))


def _key(change: Change) -> tuple[int, str]:
    return change.entries[-1]["id"], change.file_id


def _view(access: Access, change: Change, args: List) -> Json:
    kind, file = "drive" if change.is_of_a_drive else "file", change.file
    view, usual = (drive_view, USUAL_OF_DRIVE) if change.is_of_a_drive else (file_view, USUAL_OF_FILE)
    return without_nulls(
        kind="drive#change",
        type=kind,
        changeType=kind,
        time=format_stamp(change.entries[-1]["changed_at"]),
        removed=file is None,
        **{f"{kind}Id": change.file_id, kind: file and view(access, file, args.wanted(usual, "changes", kind))},
    )


@route("changes.watch", "POST changes/watch", Channel)
def watch_changes(call: Call, args: List, body: Channel) -> Json:
    first, _ = args.start(Access(call))
    filters = args.model_dump(by_alias=True, include=set(Filters.model_fields) - {"fields"}, exclude_defaults=True)
    uri = f"{BASE_URL}/changes?alt=json&pageToken={first}"
    return _watch(call, body, f"changes:{args.drive}", uri, MAX_SECONDS_OF_CHANGES, filters=filters)


@route("files.watch", "POST files/{fileId}/watch", Channel)
def watch_file(call: Call, args: OnFile, body: Channel) -> Json:
    file_id = args.open(Access(call))["id"]
    uri = f"{BASE_URL}/files/{quote(file_id, safe='')}?alt=json"
    return _watch(call, body, f"file:{file_id}", uri, MAX_SECONDS_OF_FILE, file_id=file_id)


def _watch(call: Call, body: Channel, resource: str, uri: str, max_seconds: int, /, **columns: object) -> Json:
    channels.check(call, "drive_channels", body)
    channel = call.db.insert(
        "drive_channels",
        **body.model_dump(include={"id", "address", "token"}),
        user_id=call.user_id,
        resource_id=urlsafe_b64encode(sha256(f"{call.user_id}:{resource}".encode()).digest()).decode()[:27],
        resource_uri=uri,
        expiration=channels.expiration(call, body, DEFAULT_SECONDS, max_seconds),
        **columns,
    )
    return channels.view(channel, uri)


@route("channels.stop", "POST channels/stop")
def stop(call: Call, body: Channel) -> None:
    channels.stop(call, "drive_channels", body)
