"""The table of the methods of Tasks, and what they share."""

import re
from base64 import urlsafe_b64encode
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from hashlib import shake_128

from pydantic import Field
from pydantic_core import to_json

from soundstage_replicas.plugin import Json, Router, decode_cursor, encode_cursor
from soundstage_replicas.services.google.common.errors import GoogleError, bad_request, invalid
from soundstage_replicas.services.google.common.key_paging import Item, page_after
from soundstage_replicas.services.google.common.resources import Resource
from soundstage_replicas.services.google.gmail.schema import Call

ROUTER = Router()
LINKS = "https://www.googleapis.com/tasks/v1"

route = ROUTER.route

_RFC_3339 = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:\d\d)")


class InList(Resource):
    tasklist: str = Field(description="A list's id, or `@default`.")


class Paged(Resource):
    max_results: int = Field(0, ge=0, lt=2**31)
    page_token: str | None = None


def invalid_request() -> GoogleError:
    return bad_request("Request contains an invalid argument.")


def moment(text: str) -> datetime:
    """In UTC. Google takes neither a bare date nor a time without its offset."""
    if _RFC_3339.fullmatch(text := text.upper()):
        with suppress(ValueError, OverflowError):
            return datetime.fromisoformat(text).astimezone(UTC)
    raise invalid_request()


def etag(content: object) -> str:
    return f'"{urlsafe_b64encode(shake_128(to_json(content)).digest(9)).decode()}"'


def check_id(call: Call, noun: str, given: str | None, *own: str) -> None:
    """The body of a PUT must repeat the id in its path, which is one of `own`."""
    if call.request.method != "PUT" or given in own:
        return
    if not call.tolerates(f"Google refuses to update a {noun} unless the body has its id"):
        raise invalid(f"{'Invalid' if given else 'Missing'} {noun} ID")


def page(kind: str, items: Mapping[str, Item], token: str | None, size: int, view: Callable[[Item], Json]) -> Json:
    found, last_key = page_after(items, decode_cursor(kind, token) if token else None, size)
    more = {"nextPageToken": encode_cursor(kind, last_key)} if last_key else {}
    views = [view(it) for it in found]
    return {"kind": kind, "etag": etag([views, more]), **more, "items": views}
