"""Between mitmproxy's messages and the replicas'."""

import time

from mitmproxy import http
from mitmproxy.net.http.status_codes import RESPONSES

from soundstage_proxy.network.statuses import OWN_PREFIX
from soundstage_replicas.wire.http import Reply, Request


class Notice(Reply):
    """The proxy's own answer. The status line repeats it, because clients show only that of a refused CONNECT."""


def notice(status: int, message: str) -> Notice:
    text = OWN_PREFIX + message.encode("unicode_escape").decode()
    headers = {"content-type": "text/plain"}
    if status == 407:
        headers["proxy-authenticate"] = 'Basic realm="Soundstage"'
    return Notice(status, headers, f"{text}\n".encode(), text)


def to_request(request: http.Request) -> Request:
    return Request.from_wire(
        request.method, request.host, request.data.path, request.headers.fields, request.raw_content or b""
    )


def to_response(reply: Reply) -> http.Response:
    headers, now = http.Headers(_fields(reply)), time.time()
    return http.Response(b"HTTP/1.1", reply.status, _phrase(reply), headers, reply.body, None, now, now)


def to_bytes(reply: Reply) -> bytes:
    """The reply in HTTP/1.1."""
    lines = [b"HTTP/1.1 %d %b" % (reply.status, _phrase(reply)), *map(b": ".join, _fields(reply))]
    return b"\r\n".join([*lines, b"", reply.body])


def _phrase(reply: Reply) -> bytes:
    return str(reply.error if isinstance(reply, Notice) else RESPONSES.get(reply.status, "")).encode()


def _fields(reply: Reply) -> list[tuple[bytes, bytes]]:
    fields = [(name.encode(), value.encode()) for name, value in reply.headers.items()]
    return fields if reply.status in (204, 304) else [*fields, (b"content-length", b"%d" % len(reply.body))]
