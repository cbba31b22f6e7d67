"""Google's media uploads: alone in a request, after their metadata, or in chunks of a resumable session."""

import re
from base64 import b64decode
from collections.abc import Callable
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from python_multipart.multipart import parse_options_header

from soundstage_replicas.plugin import MAX_BODY_BYTES, Call, Reply, Request, Row
from soundstage_replicas.services.google.common.errors import GoogleError, bad_request, not_found

SESSIONS = "upload_sessions"
DDL = f"""CREATE TABLE {SESSIONS} (
    id TEXT PRIMARY KEY, user_id TEXT NOT NULL, method TEXT NOT NULL, url TEXT NOT NULL, metadata TEXT NOT NULL,
    media_type TEXT, total INTEGER, received INTEGER NOT NULL DEFAULT 0, chunks JSON_TEXT NOT NULL DEFAULT '[]',
    scopes JSON_TEXT, reply TEXT
);"""
PREFIX = re.compile(r"(?:/resumable)?/upload(?=/)")
MAX_CHUNKS = 1000

_RANGE = re.compile(r"bytes (?:\*|(\d{1,15})-(\d{1,15}))/(\*|\d{1,15})")


class Upload(NamedTuple):
    data: bytes
    media_type: str  # empty if the client named none


Run = Callable[[Call[Any], Upload], Reply]  # the method itself, given a request that holds the metadata


@dataclass(frozen=True)
class Media:
    """What a method takes: media of a type that matches the pattern `accepts`, of up to `max_bytes`."""

    accepts: str
    max_bytes: int

    def check(self, media_type: str | None, size: int) -> None:
        if media_type is not None and not fnmatchcase(media_type, self.accepts):
            message = f"Media type '{media_type[:100]}' is not supported. Valid media types: [{self.accepts}]"
            raise GoogleError(400, "badContent", message)
        if size > min(self.max_bytes, MAX_BODY_BYTES):
            raise GoogleError(
                413, "uploadTooLarge", f"Media is too large. Limit: {min(self.max_bytes, MAX_BODY_BYTES)}"
            )


def begin(call: Call[Any], media: Media, run: Run) -> Reply:
    """Answer a request to a method's upload path."""
    request = call.request
    guess = "resumable" if request.target.path.startswith("/resumable/") else "multipart"
    is_bare = guess == "multipart" and request.media_type != "multipart/related"
    kind = dict(request.query).get("uploadType") or ("media" if is_bare else guess)
    if kind == "resumable":
        return _open_session(call, media)
    if kind not in ("media", "multipart"):
        raise GoogleError(400, "invalidParameter", "Invalid value for uploadType.", parameter="uploadType")
    metadata, media_type, data = _parts(request) if kind == "multipart" else (b"", request.media_type, request.body)
    media.check(media_type, len(data))
    call.request = replace(request, body=metadata)
    return run(call, Upload(data, media_type))


def session_of(call: Call[Any]) -> Row | None:
    """The one that a request continues. Its id is all the proof that Google asks for."""
    session_id = dict(call.request.query).get("upload_id")
    if session_id and not (session := call.db.get(SESSIONS, session_id)):
        raise not_found()
    return session if session_id else None


def resume(call: Call[Any], session: Row, media: Media, run: Run) -> Reply:
    """Take a chunk, or say how much has arrived."""
    if call.request.method == "DELETE":
        call.db.delete(session)
        return Reply(499, error="cancelled")
    if session["reply"] is not None:
        return Reply(200, {"content-type": "application/json; charset=UTF-8"}, session["reply"].encode())
    chunk, total = _new_bytes(call.request, session)
    received = session["received"] + len(chunk)
    media.check(None, max(received, total or 0))
    if received != total:
        if chunk:
            chunks = [*session["chunks"], call.contents.put(chunk)]
            call.db.update(session, received=received, total=total, chunks=chunks)
        return _incomplete(call.request, received)
    data = b"".join(map(call.contents.get, session["chunks"])) + chunk
    upload = Upload(data, session["media_type"] or call.request.media_type)
    call.request = Request(session["method"], session["url"], call.request.headers, session["metadata"].encode())
    reply = run(call, upload)
    call.db.update(session, received=received, chunks=[], reply=reply.body.decode())
    return reply


def _incomplete(request: Request, received: int) -> Reply:
    """Google's Go client would take a 308 for a redirect, so it asks to be told in a header."""
    headers = {"range": f"bytes=0-{received - 1}"} if received else {}
    if request.headers.get("x-guploader-no-308") == "yes":
        return Reply(200, {**headers, "x-http-status-code-override": "308"})
    return Reply(308, headers)


def _open_session(call: Call[Any], media: Media) -> Reply:
    request, length = call.request, call.request.headers.get("x-upload-content-length", "")
    total = int(length) if re.fullmatch(r"[0-9]{1,15}", length) else None
    media_type = request.headers.get("x-upload-content-type", "").partition(";")[0].strip().lower() or None
    media.check(media_type, total or 0)
    session_id = call.ids.text("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789", 48)
    query = "&".join(
        it for it in request.target.query.split("&") if not it.startswith(("access_token", "oauth_", "key="))
    )
    url = request.target._replace(query=query).geturl()
    metadata = request.body.decode(errors="replace").replace("\0", "")
    asked = {"method": request.method, "url": url, "metadata": metadata, "media_type": media_type, "total": total}
    call.db.insert(SESSIONS, id=session_id, user_id=call.user_id, scopes=call.grant.scopes, **asked)
    location = f"{url}{'&' if query else '?'}upload_id={session_id}"
    return Reply(200, {"location": location, "x-guploader-uploadid": session_id, "content-type": "text/plain"})


def _new_bytes(request: Request, session: Row) -> tuple[bytes, int | None]:
    """What a chunk adds to those that have arrived, and the size of the whole if that is known."""
    header, received = request.headers.get("content-range"), session["received"]
    if header is None:
        return request.body[received:], len(request.body)
    found = _RANGE.fullmatch(header.strip())
    if not found:
        raise bad_request("Failed to parse Content-Range header.")
    total = session["total"] if found[3] == "*" else int(found[3])
    first, end = (int(found[1]), int(found[2]) + 1) if found[1] else (received, received)
    if end - first != len(request.body) or first > received or (total is not None and max(end, received) > total):
        raise bad_request(f"Invalid request. The Content-Range does not follow the {received} byte(s) received.")
    if len(session["chunks"]) >= MAX_CHUNKS:
        raise bad_request(f"An upload may have at most {MAX_CHUNKS} chunks.")
    return request.body[received - first :], total


def _parts(request: Request) -> tuple[bytes, str, bytes]:
    """Split by hand, since an e-mail parser would take the media apart too if that is a message."""
    boundary = parse_options_header(request.headers.get("content-type", ""))[1].get(b"boundary", b"")
    delimiter = re.compile(rb"(?:\A|\r?\n)--%b(?:--)?[ \t]*(?=\r?\n|\Z)" % re.escape(boundary))
    pieces = delimiter.split(request.body, maxsplit=4) if boundary else []
    parts = [(*re.split(rb"\r?\n\r?\n", it, maxsplit=1), b"")[:2] for it in pieces[1:-1]]
    if len(parts) != 2:
        raise GoogleError(400, "badContent", f"Invalid multipart request with {len(parts)} mime parts.")
    (_, metadata), (head, data) = parts
    if re.search(rb"(?im)^content-transfer-encoding:[ \t]*base64", head):
        try:
            data = b64decode(data)
        except ValueError:
            raise GoogleError(400, "badContent", "The media is not valid base64.") from None
    media_type = re.search(rb"(?im)^content-type:[ \t]*(?:\r?\n[ \t]+)?([^;\s]*)", head)  # a long one is folded
    return metadata, media_type[1].decode("latin-1").lower() if media_type else "", data
