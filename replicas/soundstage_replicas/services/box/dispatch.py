"""From a request to the operation that answers it."""

import re
from functools import cache
from pathlib import Path
from typing import NoReturn

from pydantic import ValidationError

from soundstage_replicas.plugin import Malformed, Problem, Refusal, Reply, Route, json_reply, parse_json
from soundstage_replicas.services.box import token_endpoints
from soundstage_replicas.services.box.api import ROUTER
from soundstage_replicas.services.box.errors import BoxError, invalid, missing, not_found
from soundstage_replicas.services.box.methods import downloads
from soundstage_replicas.services.box.methods.users import authenticate
from soundstage_replicas.services.box.schema import DOWNLOAD_HOST, UPLOAD_HOST, Call

_TOKEN_ROUTES = {
    "/oauth2/token": ("oauth2.token", token_endpoints.grant),
    "/oauth2/revoke": ("oauth2.revoke", token_endpoints.revoke),
}
HUBS_VERSION = "2025.0"


def handle(call: Call) -> Reply:
    request_id = call.ids.text("0123456789abcdef", 16)
    try:
        reply = _answer(call)
    except BoxError as error:
        refusal = error
    except Malformed as error:
        refusal = invalid("entity-body", f"Invalid value: {error}")
    except ValidationError as error:
        problem = Problem.of(error)
        refusal = (missing if problem.is_missing else invalid)(problem.place or "entity-body")
    else:
        reply.headers["box-request-id"] = request_id
        return reply
    reply = refusal.reply(request_id)
    reply.headers["box-request-id"] = request_id
    raise Refusal(reply)


def _answer(call: Call) -> Reply:
    request, target = call.request, call.request.target
    if target.hostname == DOWNLOAD_HOST:
        return downloads.serve(call)
    if target.path in _TOKEN_ROUTES and request.method == "POST":
        call.operation, answer = _TOKEN_ROUTES[target.path]
        return answer(call)
    base = "/api/2.0/" if target.hostname == UPLOAD_HOST else "/2.0/"
    if not target.path.startswith(base):
        raise not_found()
    route, from_path = ROUTER.find(request.method, target.path.removeprefix(base)) or _no_route(
        call, target.path.removeprefix(base)
    )
    call.operation = route.name
    query = request.query
    authenticate(call, request.token or dict(query).get("access_token"))
    if route.name.startswith("hubs.") and request.headers.get("box-version") != HUBS_VERSION:
        raise BoxError(400, "missing_api_version", f"This endpoint needs the header box-version: {HUBS_VERSION}")
    given = route.read_args(from_path, query) | route.read_body(lambda: parse_json(request.body or b"{}"))
    return _reply(call, route, route.handler(call, **given))


def _reply(call: Call, route: Route, result: object) -> Reply:
    if result is None or isinstance(result, Reply):
        return result or Reply(204)
    etag = result.get("etag") if isinstance(result, dict) and call.request.method == "GET" else None
    if etag and call.request.headers.get("if-none-match", "").strip('"') == etag:
        return Reply(304)
    return json_reply(result, route.returns or 200)


def _no_route(call: Call, path: str) -> NoReturn:
    if any(pattern.fullmatch(f"{call.request.method} {path.rstrip('/')}") for pattern in _vendor_routes()):
        call.gap = f"Box's {call.request.method} /{path} is not replicated"
    elif ROUTER.has_path(path):
        raise BoxError(405, "method_not_allowed", "Method Not Allowed")
    raise not_found()


@cache
def _vendor_routes() -> list[re.Pattern[str]]:
    lines = Path(__file__).with_name("vendor_routes.txt").read_text(encoding="utf-8").splitlines()
    routes = (line.split() for line in lines if not line.startswith("#"))
    return [re.compile(f"({'|'.join(methods)}) {path.replace('*', '[^/]+')}") for path, *methods in routes]
