"""What differs between mitmproxy 11 and 12: how a content view is written, and whether the UI asks for a token."""

import secrets
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from mitmproxy import contentviews, http
from mitmproxy.tools.web.master import WebMaster
from mitmproxy.version import VERSION
from tornado.httputil import HTTPServerRequest
from tornado.web import ErrorHandler, OutputTransform

IS_11 = VERSION.startswith("11.")
ABOVE_BUILT_IN_VIEWS = 10

Render = Callable[[http.HTTPFlow], str]
Prefer = Callable[[http.HTTPFlow, http.Message], bool]

_views: Any = contentviews  # each version lacks the other's names


def protected_url(master: WebMaster) -> str:
    """The UI's, with the token without which it answers nothing. Version 11 has none of its own, so it is given one."""
    if not IS_11:
        return str(getattr(master, "web_url"))  # noqa: B009 - version 11 lacks it
    token, cookie = secrets.token_hex(16), f"soundstage-{master.options.web_port}"
    app: Any = master.app
    find_handler = app.find_handler

    def has_token(request: HTTPServerRequest) -> bool:
        in_cookie = [request.cookies[cookie].value.encode()] if cookie in request.cookies else []
        given = *request.query_arguments.get("token", ()), *in_cookie
        return any(secrets.compare_digest(it, token.encode()) for it in given)

    def find_or_refuse(request: HTTPServerRequest, **options: Any) -> Any:
        if has_token(request):
            return find_handler(request, **options)
        return app.get_handler_delegate(request, ErrorHandler, {"status_code": 403})

    class SettingCookie(OutputTransform):
        def __init__(self, request: HTTPServerRequest) -> None:
            self._is_due = has_token(request)

        def transform_first_chunk(self, status: int, headers: Any, chunk: bytes, finishing: bool) -> Any:
            if self._is_due:
                headers.add("Set-Cookie", f"{cookie}={token}; Path=/; HttpOnly; SameSite=Strict")
            return status, headers, chunk

    app.find_handler = find_or_refuse
    app.add_transform(SettingCookie)
    return f"http://{master.options.web_host}:{master.options.web_port}/?token={token}"


def add_content_view(name: str, render: Render, prefer: Prefer) -> None:
    """`render` gives lines of `name: value`. The view is the automatic choice for the messages that `prefer` picks."""

    def priority(flow: object, message: http.Message | None) -> float:
        return ABOVE_BUILT_IN_VIEWS if isinstance(flow, http.HTTPFlow) and message and prefer(flow, message) else -1

    if not IS_11:
        view = SimpleNamespace(
            name=name,
            syntax_highlight="none",
            prettify=lambda data, metadata: render(metadata.flow),
            render_priority=lambda data, metadata: priority(metadata.flow, metadata.http_message),
        )
        _views.add(view)
    elif not _views.get(name):
        _views.add(_View11(name, render, priority))


class _View11:
    def __init__(self, name: str, render: Render, priority: Callable[[object, http.Message | None], float]) -> None:
        self.name = name
        self._render = render
        self._priority = priority

    def __call__(self, data: bytes, *, flow: http.HTTPFlow, **_: object) -> object:
        return self.name, map(_styled, self._render(flow).split("\n"))

    def render_priority(self, data: bytes, **metadata: Any) -> float:
        return self._priority(metadata.get("flow"), metadata.get("http_message"))


def _styled(line: str) -> list[tuple[str, str]]:
    key, colon, value = line.partition(":")
    if not colon or line.lstrip().startswith("#"):
        return [("offset", line or " ")]  # the UI gives an empty line no height
    return [("header", key + colon), ("text", value)]
