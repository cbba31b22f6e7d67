"""Requests, which are sent again if a service turns them away for the moment."""

import json
import os
import ssl
import time
from collections.abc import Callable
from datetime import datetime
from functools import cache
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import HTTPSHandler, OpenerDirector, Request, build_opener

MAX_ATTEMPTS = 5


def now() -> datetime:
    """The world's present."""
    return datetime.fromisoformat(os.environ["SOUNDSTAGE_NOW"])


def fetch(request: Request, attempts: int = MAX_ATTEMPTS) -> bytes:
    try:
        with _opener().open(request) as reply:
            return bytes(reply.read())
    except HTTPError as error:
        if attempts == 1 or (error.code != 429 and error.code < 500):
            raise RuntimeError(f"{request.full_url}: {error.code} {error.read()!r}") from None
        time.sleep(int(error.headers.get("retry-after", 0)))
        return fetch(request, attempts - 1)


def call(method: str, url: str, body: Any = None, /, **query: object) -> Any:
    data = None if body is None else json.dumps(body).encode()
    address = f"{url}?{urlencode(query)}".removesuffix("?")
    return json.loads(fetch(Request(address, data, {"content-type": "application/json"}, method=method)) or "null")


def once(write: Callable[[], object], has_happened: Callable[[], object]) -> None:
    """Send a `write`. If its reply is lost, send it again unless it `has_happened`."""
    try:
        write()
    except ConnectionError:
        if not has_happened():
            write()


@cache
def _opener() -> OpenerDirector:
    return build_opener(HTTPSHandler(context=ssl.create_default_context()))
