"""From a request to the method that answers it, in the way that all of Google's APIs do."""

import gzip
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property, partial
from typing import Any
from urllib.parse import urlsplit

from pydantic import ValidationError
from pydantic_core import to_json

from soundstage_replicas.plugin import (
    Call,
    Json,
    Malformed,
    Problem,
    Reply,
    Request,
    Route,
    Router,
    Users,
    json_reply,
    parse_json,
)
from soundstage_replicas.services.google.common import batch, discovery, other_apis, uploads
from soundstage_replicas.services.google.common.cpu_limit import limited_time
from soundstage_replicas.services.google.common.errors import (
    GoogleError,
    Lacking,
    Style,
    bad_request,
    insufficient_scopes,
    invalid,
    not_found,
    required,
    unauthenticated,
)
from soundstage_replicas.services.google.common.field_masks import EVERYTHING, parse_fields, select
from soundstage_replicas.services.google.common.messages import Types
from soundstage_replicas.services.google.common.resources import merge_patch, names_etag
from soundstage_replicas.services.google.common.scopes import Scopes, as_listed
from soundstage_replicas.services.google.common.sign_in import endpoints
from soundstage_replicas.services.google.common.sign_in.grants import Authority
from soundstage_replicas.services.google.common.uploads import Media, Upload

COMMON_STEPS = ("batch", "discovery", *endpoints.STEPS)
MAX_QUERY_BYTES = 1024 * 1024

_COLON = re.compile("%3[Aa]")  # some clients encode even the one before a verb, as in `A1%3Aappend`


@dataclass(frozen=True)
class Dispatcher:
    """One of Google's APIs, with its batches, its uploads, its discovery document and Google's sign-in.

    Attributes:
        api: Google's name for it, as in its URLs.
        version: Such as `v3`.
        router: Its methods. A route's `returns` is the model of its resource.
        after_sign_in: What comes before each method, once the call has its user. It adds one whom `users` lacks.
        users: The service's people. Without them a grant can name nobody.
        method_scopes: By method, the scopes of which it needs one. By default that is the `widest_scope`.
        widest_scope: The one that opens everything, if it does not have the API's name.
        base_path: What its routes' paths follow, if that is not `/api/version/`.
        family: The resource that holds all of its methods in the discovery document, which their names leave out.
        errors: How its errors look.
        media: By method, what it takes as an upload. Its handler then has the argument `media`, which may be None.
        max_batch_parts: How many requests a batch may hold.
        lacking: The paths below the base that Google has and we lack.
        has_own_host: Whether Google publishes it on a host of its own, and not on the one that the older APIs share.
        is_older_version: Whether another Dispatcher answers for the API's current version.
        downloads: The methods that take `alt=media`. A handler gives anything that is not JSON as a Reply.
        ignored: The types of the parameters that make no difference here, which a client must still be able to send.
        types: Those of its bodies, if they are Messages.
        service_scopes: The fewest that open all of its service, if its widest does not.
    """

    api: str
    version: str
    router: Router
    after_sign_in: Callable[[Call[Any]], None] = lambda call: None
    users: Users | None = None
    method_scopes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    _: KW_ONLY
    widest_scope: str = ""
    base_path: str = ""
    family: str = ""
    errors: Style = "details"
    media: Mapping[str, Media] = field(default_factory=dict)
    max_batch_parts: int = batch.MAX_PARTS
    lacking: re.Pattern[str] | None = None
    has_own_host: bool = False
    is_older_version: bool = False
    downloads: Collection[str] = ()
    ignored: Mapping[str, str] = field(default_factory=dict)
    types: Types | None = None
    service_scopes: Sequence[str] = ()

    @cached_property
    def base(self) -> str:
        return self.base_path or f"/{self.api}/{self.version}/"

    @cached_property
    def _authority(self) -> Authority:
        scopes = Scopes(self.api, self.method_scopes, self.widest_scope, self.service_scopes)
        return Authority(scopes, self.users, self.after_sign_in)

    def handle(self, call: Call[Any]) -> Reply:
        try:
            call.request = call.request.decompressed()  # Google's Java client compresses what it sends
            with limited_time():
                reply = self._answer(call, call.request.target.path)
        except Malformed as error:
            raise bad_request(f"Bad Request: {error}").styled(self.errors) from None
        except GoogleError as error:
            raise error.styled(self.errors) from None
        # Google compresses only for a client that also says so in its name.
        if reply.body and all(
            "gzip" in call.request.headers.get(name, "") for name in ("accept-encoding", "user-agent")
        ):
            reply.body = gzip.compress(reply.body, compresslevel=1, mtime=0)
            reply.headers["content-encoding"] = "gzip"
        return reply

    def writes_in(
        self, operation: str, request: Request, reply: Reply, reads: Collection[str] = ()
    ) -> Iterator[tuple[str, Reply]]:
        """As `Api.writes_in`, where each part of a batch has a reply of its own. `reads` are those sent by POST."""
        if operation != "batch":
            yield from [(operation, reply)] * _is_write(operation, request, reads)
            return
        replies = batch.replies_in(reply)
        for index, part in enumerate(batch.requests_in(request)):
            found = self.router.find(part.method, part.target.path.removeprefix(self.base))
            name = found[0].name if found else f"{part.method} {part.target.path}"
            if _is_write(name, part, reads):
                yield f"{name}, in a batch,", replies[index] if index < len(replies) else reply

    def inner_operations(self, request: Request) -> Iterator[str]:
        """The methods that the parts of a batch `request` name."""
        for part in batch.requests_in(request):
            with suppress(Malformed):
                path = part.target.path.removeprefix(self.base)
                if found := self.router.find(_overridden(part).method, path):
                    yield found[0].name

    def _answer(self, call: Call[Any], path: str) -> Reply:
        if endpoint := endpoints.find(call.request):
            call.operation = endpoint.step
            return endpoint.answer(call, self._authority)
        if path.rstrip("/") in (f"/batch/{self.api}/{self.version}", "/batch") and call.request.method == "POST":
            return batch.run(call, self._call_part, self.max_batch_parts)
        if path in (f"/discovery/v1/apis/{self.api}/{self.version}/rest", "/$discovery/rest"):
            call.operation = "discovery"
            if self.is_older_version:  # a client would find few methods in it, and nothing would be flagged
                call.gap = "This version of the API is not replicated"
                raise not_found()
            return json_reply(self._discovery)
        if self.media and (prefix := uploads.PREFIX.match(path)):
            return self._upload(call, path[prefix.end() :])
        return self._call_method(call)

    @cached_property
    def _discovery(self) -> Json:
        place = discovery.Place(self.api, self.version, self.base, self.family, self.has_own_host)
        return discovery.document(place, self._authority.scopes, self.router, self.media, self.downloads, self.ignored)

    def _call_part(self, call: Call[Any]) -> Reply:
        try:
            return self._call_method(call)
        except GoogleError as error:
            raise error.styled(self.errors) from None

    def _call_method(self, call: Call[Any]) -> Reply:
        call.request = _overridden(call.request)
        route, from_path = self._find(call, call.request.method, call.request.target.path)
        self._sign_in(call)
        return self._run(route, from_path, call, None)

    def _upload(self, call: Call[Any], path: str) -> Reply:
        call.request, session = _overridden(call.request), uploads.session_of(call)
        route, from_path = self._find(call, session["method"] if session else call.request.method, path)
        if route.name not in self.media or (session and urlsplit(session["url"]).path != call.request.target.path):
            raise not_found()
        run = partial(self._run, route, from_path)
        if session:
            call.user_id = session["user_id"]
            call.grant = replace(call.grant, scopes=None if session["scopes"] is None else tuple(session["scopes"]))
            return uploads.resume(call, session, self.media[route.name], run)
        self._sign_in(call)
        return uploads.begin(call, self.media[route.name], run)

    def _sign_in(self, call: Call[Any]) -> None:
        common = dict(call.request.query)
        self._authorize(call, call.request.token or common.get("access_token") or common.get("oauth_token"))
        self.after_sign_in(call)

    def _run(self, route: Route, from_path: Json, call: Call[Any], media: Upload | None) -> Reply:
        request, pairs = call.request, call.request.query
        common = {name: value for name, value in pairs if value}
        if common.get("alt", "json") not in ("json", *["media"] * (route.name in self.downloads)):
            raise GoogleError(400, "invalidParameter", "Invalid value for alt.", parameter="alt")
        selection = parse_fields(common["fields"], route.returns) if "fields" in common else EVERYTHING
        resource = _handle(call, route, from_path, pairs, {"media": media} if route.name in self.media else {})
        if resource is None:
            return Reply(204)
        if isinstance(resource, Reply):
            return resource
        headers = {"etag": resource["etag"]} if resource.get("etag", "\n").isprintable() else {}
        if (
            headers
            and request.method == "GET"
            and names_etag(request.headers.get("if-none-match", ""), headers["etag"])
        ):
            return Reply(304, headers)
        body = to_json(select(resource, selection), indent=None if common.get("prettyPrint") == "false" else 1)
        return Reply(200, {"content-type": "application/json; charset=UTF-8", **headers}, body)

    def _authorize(self, call: Call[Any], token: str | None) -> None:
        if not self._authority.sign_in(call, token):
            raise unauthenticated()
        if call.grant.scopes is None:
            return
        needed = self._authority.scopes.of(call.operation)
        if as_listed(call.grant.scopes).isdisjoint(needed) and not call.tolerates(
            f"Google refuses {call.operation} to a token with none of its scopes"
        ):
            method = ".".join(it[:1].upper() + it[1:] for it in call.operation.split("."))
            raise insufficient_scopes(f"{self.api}.googleapis.com", f"{self.api}.{self.version}.{method}", needed)

    def _find(self, call: Call[Any], method: str, path: str) -> tuple[Route, Json]:
        below = _COLON.sub(":", path.removeprefix(self.base)) if path.startswith(self.base) else None
        found = None if below is None else self.router.find(method, below)
        if found is None:
            is_lacking = below and self.lacking and self.lacking.fullmatch(below)
            call.gap = "This method is not replicated" if is_lacking else other_apis.gap(call.request.target, self.api)
            raise not_found()
        call.operation = found[0].name
        return found


def _is_write(operation: str, request: Request, reads: Collection[str]) -> bool:
    method = request.headers.get("x-http-method-override", request.method)
    return method not in ("GET", "HEAD", "OPTIONS") and operation not in (*COMMON_STEPS, *reads)


def _overridden(request: Request) -> Request:
    """Google's client sends a GET whose URL is too long as a POST, with the query for its body."""
    method = request.headers.get("x-http-method-override", "").upper()
    if not method or request.method != "POST":
        return request
    if method != "GET":
        return replace(request, method=method)
    if len(request.body) > MAX_QUERY_BYTES:
        raise Malformed("the query is too long")
    target = request.target
    query = b"&".join(filter(None, (target.query.encode(), request.body)))
    return replace(
        Request.from_wire("GET", target.netloc, b"%b?%b" % (target.path.encode(), query)), headers=request.headers
    )


def _handle(
    call: Call[Any], route: Route, from_path: Json, query: list[tuple[str, str]], more: Json
) -> Json | Reply | None:
    try:
        args = route.read_args(from_path, query)
    except ValidationError as error:
        raise _bad_parameter(Problem.of(error)) from None
    try:
        body = route.read_body(lambda: _read_body(call.request))
        resource: Json | Reply | None = route.handler(call, **args, **more, **body)
    except Lacking as error:
        call.gap = error.gap
        raise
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
