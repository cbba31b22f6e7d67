"""One HTTP POST on a connection that the caller has made, which is how it can be made inside a sandbox."""

import asyncio
import ssl
from functools import cache

import h11
import httpx

MAX_REPLY_BYTES = 64 * 1024


@cache
def tls_context(*, verify: bool) -> ssl.SSLContext:
    context = ssl.create_default_context()
    if not verify:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


async def post(
    reader: asyncio.StreamReader, writer: asyncio.StreamWriter, url: httpx.URL, headers: dict[str, str], body: bytes
) -> int:
    """Gives the reply's status."""
    request = httpx.Request("POST", url, headers={**headers, "Connection": "close"}, content=body)
    http = h11.Connection(h11.CLIENT)
    head = h11.Request(method="POST", target=url.raw_path, headers=request.headers.raw)
    writer.write(b"".join(http.send(part) or b"" for part in (head, h11.Data(body), h11.EndOfMessage())))
    status, room = None, MAX_REPLY_BYTES
    # The body is read although nothing needs it, or the receiver would meet a broken pipe.
    while not isinstance(part := http.next_event(), h11.EndOfMessage):
        if isinstance(part, h11.Response):
            status = part.status_code
        elif part is h11.NEED_DATA:
            if not room:
                break
            data = await reader.read(room)
            if not data and status is None:
                raise ConnectionError("the receiver closed the connection without a reply")
            room -= len(data)
            http.receive_data(data)
    if status is None:
        raise ConnectionError(f"the reply has no status in its first {MAX_REPLY_BYTES >> 10} KiB")
    return status
