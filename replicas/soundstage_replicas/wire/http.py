"""The request that a replica is given, and the reply that it gives."""

import gzip
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from urllib.parse import SplitResult, quote, urlsplit

from pydantic_core import to_json

Json = dict[str, Any]

MAX_BODY_BYTES = 64 * 1024 * 1024


@dataclass
class Request:
    method: str
    url: str
    headers: dict[str, str] = field(default_factory=dict)  # names in lower case
    body: bytes = b""

    @cached_property
    def target(self) -> SplitResult:
        return urlsplit(self.url)

    @property
    def media_type(self) -> str:
        return self.headers.get("content-type", "").partition(";")[0].strip().lower()

    @property
    def token(self) -> str | None:
        """The credentials of the Authorization header, without their scheme."""
        return self.headers.get("authorization", "").strip().rpartition(" ")[2] or None


@dataclass
class Reply:
    status: int
    headers: dict[str, str] = field(default_factory=dict)
    body: bytes = b""
    error: str | None = None  # the vendor's error code, which some vendors send with status 200

    @property
    def is_error(self) -> bool:
        return bool(self.error) or self.status >= 400

    @property
    def content(self) -> bytes:
        """The body, uncompressed."""
        return gzip.decompress(self.body) if self.body and self.headers.get("content-encoding") == "gzip" else self.body


class Refusal(Exception):
    """The vendor refuses this request. Raising it undoes whatever the request has written."""

    def __init__(self, reply: Reply) -> None:
        super().__init__(reply.error)
        self.reply = reply


class Malformed(Exception):
    """Input that cannot be read or stored. Each service turns this into its own refusal."""


def json_reply(body: object, status: int = 200, *, error: str | None = None) -> Reply:
    return Reply(status, {"content-type": "application/json; charset=utf-8"}, to_json(body), error)


def json_request(method: str, url: str, body: object) -> Request:
    return Request(method, url, {"content-type": "application/json; charset=utf-8"}, to_json(body))


def quote_target(target: str | bytes) -> str:
    """Percent-encode what clients such as curl leave raw in a path or query."""
    return quote(target, safe="!$%&'()*+,/:;=?@[]")


def join_headers(fields: Iterable[tuple[bytes, bytes]]) -> dict[str, str]:
    """Raw header fields as a Request holds them."""
    values: dict[bytes, list[bytes]] = {}
    for name, value in fields:
        values.setdefault(name.lower(), []).append(value)
    return {name.decode("latin-1"): b", ".join(parts).decode("latin-1") for name, parts in values.items()}
