"""The page tokens and sync tokens of People's lists."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Self

from pydantic import Field
from pydantic_core import to_json

from soundstage_replicas.plugin import Json, Malformed, Refusal, decode_cursor, encode_cursor, json_reply
from soundstage_replicas.services.google.common.errors import invalid_argument
from soundstage_replicas.services.google.common.key_paging import Item, page_after
from soundstage_replicas.services.google.common.sign_in.grants import digest
from soundstage_replicas.services.google.gmail.people import changes
from soundstage_replicas.services.google.gmail.people import resources as r
from soundstage_replicas.services.google.gmail.schema import Call

SYNC_LIFETIME = timedelta(days=7)  # from the full sync

_TOKEN = re.compile(r"(\w+) (\d{1,18}) (\d{1,18}) (\d{1,18}) (.*)", re.DOTALL)


class Paged(r.Message):
    page_size: int = Field(0, ge=0, le=1000)
    page_token: str | None = None


class Synced(Paged):
    sync_token: str | None = None


class SyncedOnRequest(Synced):
    request_sync_token: bool = False


@dataclass(frozen=True)
class Mark:
    """How far a client has read: the last change, the last row of gmail_sent, and the time of its full sync."""

    change: int
    sent: int
    began: int

    @classmethod
    def now(cls, call: Call, began: int | None) -> Self:
        sent = call.db.value("SELECT max(rowid) FROM gmail_sent") or 0
        return cls(changes.latest(call), sent, began or int(call.now.timestamp()))


def synced_to(call: Call, args: Synced) -> Mark | None:
    """That of the request's sync token."""
    if not args.sync_token:
        return None
    mark, _ = _read(call, args, "sync", args.sync_token)
    if call.now.timestamp() - mark.began > SYNC_LIFETIME.total_seconds():
        raise _expired()
    return mark


def page(
    call: Call, args: Paged, items: Mapping[str, Item], default_size: int = 100, *, is_descending: bool = False
) -> tuple[list[Item], Json]:
    """The `items` of the request's page, and the token that goes with them."""
    since = synced_to(call, args) if isinstance(args, Synced) else None
    # Later pages keep the mark of the first, so that the next sync has what changed between them.
    first = Mark.now(call, since.began if since else None), None
    mark, after = _read(call, args, "page", args.page_token) if args.page_token else first
    found, last_key = page_after(items, after, args.page_size or default_size, is_descending=is_descending)
    if last_key is not None:
        return found, {"nextPageToken": _token(call, args, "page", mark, last_key)}
    is_wanted = since or (args.request_sync_token if isinstance(args, SyncedOnRequest) else isinstance(args, Synced))
    return found, {"nextSyncToken": _token(call, args, "sync", mark, "")} if is_wanted else {}


def _parameters(call: Call, args: Paged, kind: str) -> str:
    free = {"page_token", "request_sync_token", *(("page_size", "sync_token") if kind == "sync" else ())}
    return digest(call.user_id, to_json(args.model_dump(exclude=free)).decode())


def _token(call: Call, args: Paged, kind: str, mark: Mark, key: str) -> str:
    position = f"{_parameters(call, args, kind)} {mark.change} {mark.sent} {mark.began} {key}"
    return encode_cursor(f"{call.operation} {kind}", position)


def _read(call: Call, args: Paged, kind: str, token: str) -> tuple[Mark, str]:
    try:
        found = _TOKEN.fullmatch(decode_cursor(f"{call.operation} {kind}", token))
    except Malformed:
        found = None
    if found is None:
        raise invalid_argument(f"The {kind} token is invalid.")
    if found[1] != _parameters(call, args, kind) and not call.tolerates(
        f"Google refuses a {kind} token with other parameters than those of the call that gave it"
    ):
        raise invalid_argument(f"All other request parameters must match the call that gave the {kind} token.")
    return Mark(int(found[2]), int(found[3]), int(found[4])), found[5]


def _expired() -> Refusal:
    info = {"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": "EXPIRED_SYNC_TOKEN"}
    error = {
        "code": 400,
        "message": "Sync token is expired. Clear local cache and retry call without the sync token.",
        "status": "FAILED_PRECONDITION",
        "details": [{**info, "domain": "people.googleapis.com"}],
    }
    return Refusal(json_reply({"error": error}, 400, error="failedPrecondition"))
