"""What every service refuses before it reads a request, as the servers in front of a vendor's API do."""

import zlib
from dataclasses import replace

from soundstage_replicas.wire.http import Malformed, Refusal, Reply, Request

MAX_URL_CHARACTERS = 1024 * 1024
MAX_HEADER_CHARACTERS = 16 * 1024
MAX_TEXT_BYTES = 5 * 1024 * 1024  # of a body that is parsed, and not stored as a file


def check_head(request: Request) -> None:
    if len(request.url) > MAX_URL_CHARACTERS:
        raise _too_long(414, f"The URL is longer than {MAX_URL_CHARACTERS:,} characters")
    if any(len(value) > MAX_HEADER_CHARACTERS for value in request.headers.values()):
        raise _too_long(431, f"A header is longer than {MAX_HEADER_CHARACTERS:,} characters")


def _too_long(status: int, message: str) -> Refusal:
    return Refusal(Reply(status, {"content-type": "text/plain; charset=utf-8"}, message.encode(), "too_long"))


def is_gzipped(request: Request) -> bool:
    return bool(request.body) and request.headers.get("content-encoding", "").lower() == "gzip"


def decompressed(request: Request) -> Request:
    if not is_gzipped(request):
        return request
    inflater = zlib.decompressobj(wbits=zlib.MAX_WBITS | 16)
    try:
        body = inflater.decompress(request.body, MAX_TEXT_BYTES + 1)
    except zlib.error:
        raise Malformed("the body is not gzip") from None
    if len(body) > MAX_TEXT_BYTES:
        raise Malformed(f"the body is larger than {MAX_TEXT_BYTES >> 20} MiB once decompressed")
    if not inflater.eof or inflater.unused_data:
        raise Malformed("the body is not one whole gzip stream")
    return replace(request, body=body)
