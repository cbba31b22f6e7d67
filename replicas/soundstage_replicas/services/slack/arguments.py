"""A request's arguments, from whichever of Slack's encodings the client chose."""

from dataclasses import replace
from functools import lru_cache

from python_multipart.multipart import parse_options_header

from soundstage_replicas.plugin import Json, Malformed, Request, parse_json
from soundstage_replicas.services.slack.errors import SlackError

JSON = "application/json"
FORM = "application/x-www-form-urlencoded"
MULTIPART = "multipart/form-data"
PLAIN = "text/plain"


def read_arguments(request: Request) -> Json:
    """The query's arguments and the body's together, whatever the HTTP method. The body's win."""
    try:
        return {**dict(request.query if request.target.query else ()), **_body_arguments(request)}
    except Malformed:
        raise SlackError("invalid_form_data") from None


def charset_warnings(request: Request) -> list[str]:
    if not request.body:
        return []
    if _charset(request):
        return ["superfluous_charset"] if request.media_type in (FORM, MULTIPART) else []
    return ["missing_charset"] if request.media_type in (JSON, PLAIN) else []


def _body_arguments(request: Request) -> Json:
    if not request.body:
        return {}
    kind = request.media_type
    if kind == JSON:
        return _json_arguments(_utf8_body(request))
    if kind in (FORM, PLAIN):
        return dict(replace(request, body=_utf8_body(request)).form)
    if kind == MULTIPART:
        return {part.name: part.text for part in request.parts if part.filename is None}
    raise SlackError("invalid_post_type" if kind else "missing_post_type")


def _json_arguments(body: bytes) -> Json:
    try:
        arguments = parse_json(body)
    except Malformed:
        raise SlackError("invalid_json") from None
    if not isinstance(arguments, dict):
        raise SlackError("json_not_object")
    return arguments


def _utf8_body(request: Request) -> bytes:
    charset = _charset(request)
    if charset == b"iso-8859-1":
        return request.body.decode("latin-1").encode()
    if charset not in (b"", b"utf-8", b"utf8"):
        raise SlackError("invalid_charset")
    return request.body


def _charset(request: Request) -> bytes:
    return _charset_in(request.headers.get("content-type", "").lower())


@lru_cache(maxsize=64)
def _charset_in(header: str) -> bytes:
    return parse_options_header(header.encode(errors="replace"))[1].get(b"charset", b"") if ";" in header else b""
