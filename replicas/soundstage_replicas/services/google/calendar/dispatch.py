"""From a request to the method that answers it."""

import gzip
from dataclasses import replace

from pydantic import ValidationError
from pydantic_core import to_json

from soundstage_replicas.services.google.calendar import methods  # noqa: F401 - `methods` registers them
from soundstage_replicas.services.google.calendar.access import authenticate
from soundstage_replicas.services.google.calendar.api import ROUTER, merge_patch, names_etag
from soundstage_replicas.services.google.calendar.schema import Call
from soundstage_replicas.services.google.common import (
    batch,
    discovery,
    token_endpoint,
)
from soundstage_replicas.services.google.common.cpu_limit import limited_time
from soundstage_replicas.services.google.common.errors import GoogleError, bad_request, invalid, not_found, required
from soundstage_replicas.services.google.common.field_masks import EVERYTHING, parse_fields, select
from soundstage_replicas.wire.bodies import parse_form, parse_json
from soundstage_replicas.wire.http import Json, Malformed, Reply, Request, json_reply, quote_target
from soundstage_replicas.wire.limits import MAX_URL_CHARACTERS, check_head, decompressed
from soundstage_replicas.wire.routing import Problem, Route

OPERATIONS = sorted(route.name for route in ROUTER.routes)

API_PATH = "/calendar/v3/"
BATCH_PATHS = ("/batch/calendar/v3", "/batch")
DISCOVERY_PATHS = ("/discovery/v1/apis/calendar/v3/rest", "/$discovery/rest")
TOKEN_PATHS = ("/token", "/oauth2/v3/token", "/oauth2/v4/token")


def handle(call: Call) -> Reply:
    check_head(call.request)
    try:
        call.request = decompressed(call.request)  # Google's Java client compresses what it sends
        with limited_time():
            reply = _answer(call, call.request.target.path)
    except Malformed as error:
        raise bad_request(f"Bad Request: {error}") from None
    # Google compresses only for a client that also says so in its name.
    if reply.body and all("gzip" in call.request.headers.get(name, "") for name in ("accept-encoding", "user-agent")):
        reply.body = gzip.compress(reply.body, compresslevel=1, mtime=0)
        reply.headers["content-encoding"] = "gzip"
    return reply


def _answer(call: Call, path: str) -> Reply:
    if path in TOKEN_PATHS and call.request.method == "POST":
        return token_endpoint.grant(call)
    if path.rstrip("/") in BATCH_PATHS and call.request.method == "POST":
        return batch.run(call, _call_method)
    if path in DISCOVERY_PATHS:
        call.operation = "discovery"
        return json_reply(discovery.document())
    return _call_method(call)


def _call_method(call: Call) -> Reply:
    call.request = request = _overridden(call.request)
    path = request.target.path
    if not path.startswith("/calendar/"):
        call.gap = "Of Google's APIs, only Calendar and the token endpoint are replicated"
    found = ROUTER.find(request.method, path.removeprefix(API_PATH)) if path.startswith(API_PATH) else None
    if found is None:
        raise not_found()
    route, from_path = found
    call.operation = route.name
    pairs = parse_form(request.target.query)
    common = {name: value for name, value in pairs if value}
    authenticate(call, request.token or common.get("access_token") or common.get("oauth_token"))
    if common.get("alt", "json") != "json":
        raise GoogleError(400, "invalidParameter", "Invalid value for alt.", parameter="alt")
    selection = parse_fields(common["fields"], route.returns) if "fields" in common else EVERYTHING
    resource = _run(call, route, from_path, pairs)
    if resource is None:
        return Reply(204)
    headers = {"etag": resource["etag"]} if resource.get("etag", "\n").isprintable() else {}
    if (
        request.method == "GET"
        and "etag" in headers
        and names_etag(request.headers.get("if-none-match", ""), headers["etag"])
    ):
        return Reply(304, headers)
    body = to_json(select(resource, selection), indent=None if common.get("prettyPrint") == "false" else 1)
    return Reply(200, {"content-type": "application/json; charset=UTF-8", **headers}, body)


def _overridden(request: Request) -> Request:
    """Google's client sends a GET whose URL is too long as a POST, with the query for its body."""
    method = request.headers.get("x-http-method-override", "").upper()
    if not method or request.method != "POST":
        return request
    if method != "GET":
        return replace(request, method=method)
    if len(request.body) > MAX_URL_CHARACTERS:
        raise Malformed("the query is too long")
    return Request(
        "GET", f"{request.url}{'&' if '?' in request.url else '?'}{quote_target(request.body)}", request.headers
    )


def _run(call: Call, route: Route, from_path: Json, query: list[tuple[str, str]]) -> Json | None:
    try:
        args = route.read_args(from_path, query)
    except ValidationError as error:
        raise _bad_parameter(Problem.of(error)) from None
    try:
        resource: Json | None = route.handler(call, **args, **route.read_body(lambda: _read_body(call.request)))
    except ValidationError as error:  # also from merging a patch
        problem = Problem.of(error)
        if problem.is_missing:
            raise required(f"Missing {problem.place}.") from None
        raise invalid(f"Invalid value for: {problem.place}") from None
    return resource


def _bad_parameter(problem: Problem) -> GoogleError:
    name = problem.place.partition(".")[0]
    if problem.is_missing:
        return GoogleError(400, "required", f"Required parameter: {name}", parameter=name)
    if problem.kind == "value_error":
        return GoogleError(400, "badRequest", "Bad Request", parameter=name)
    return GoogleError(400, "invalidParameter", f"Invalid value for {name}.", parameter=name)


def _read_body(request: Request) -> Json:
    try:
        body = parse_json(request.body or b"{}")
    except Malformed:
        body = None
    if not isinstance(body, dict):
        raise GoogleError(400, "parseError", "Parse Error")
    # Null means the same as leaving a key out, except in a patch, which is read again when it is merged.
    return dict(merge_patch({}, body))
