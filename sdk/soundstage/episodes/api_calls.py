"""A model's call to a vendor's API: from a tool's arguments to a request, and from the reply to bounded text."""

import json
from typing import Any

import httpx
from pydantic import BaseModel, ConfigDict, Field

from soundstage.client.environment import Environment
from soundstage_replicas.errors import BadInput
from soundstage_replicas.wire.hosts import closeness, has_host
from soundstage_replicas.wire.text_or_base64 import Encoding, from_text, to_text

SHOWN_HEADERS = ("content-type", "content-range", "etag", "location", "retry-after")
# The tool writes the request, so a model's wrong guess at these must not spoil it.
OF_THE_CONNECTION = ("connection", "content-length", "expect", "host", "transfer-encoding", "upgrade")


# It has no path: this process is not sealed, so a path could name the spec.
class Upload(BaseModel):
    model_config = ConfigDict(extra="forbid")

    content: str
    encoding: Encoding = "utf-8"
    filename: str = "file"
    field: str | None = Field("file", description="Its name in a multipart form. Null sends it as the whole body.")

    @property
    def data(self) -> bytes:
        try:
            return from_text(self.content, self.encoding)
        except ValueError as error:
            raise BadInput(f"the file's content is not valid {self.encoding}: {error}") from None


def body_options(json_body: object, form: dict[str, Any] | None, file: Upload | None) -> dict[str, Any]:
    """The body, as options of `httpx.Request`."""
    if json_body is not None:
        if form or file:
            raise BadInput("json_body goes with neither form nor file")
        return {"json": json_body}
    fields = {name: it if isinstance(it, str) else json.dumps(it) for name, it in (form or {}).items()}
    if file is None:
        return {"data": fields}
    if file.field:
        return {"data": fields, "files": {file.field: (file.filename, file.data)}}
    if fields:
        raise BadInput("a file that goes with a form needs a field")
    return {"content": file.data}


def send(env: Environment, method: str, url: httpx.URL, headers: dict[str, str], **body: Any) -> httpx.Response:
    """Signs in as the environment's user unless the headers do, and follows the redirect of a download."""
    response = env.request(method, str(url), headers=_signed(env, url, headers), **body)
    if method == "GET" and response.has_redirect_location:
        target = url.join(response.headers["location"])
        if has_host(env.info.replicated_hosts, target.host):
            return env.request(method, str(target), headers=_signed(env, target, headers))
    return response


def _signed(env: Environment, url: httpx.URL, headers: dict[str, str]) -> httpx.Headers:
    service = max(env.info.services, key=lambda it: closeness(it.hosts, url.host, url.path))
    # Checked here, because a shared server's proxy would tunnel to a host that its operator allows.
    if url.scheme != "https" or not closeness(service.hosts, url.host, url.path):
        if url.scheme == "https" and url.host:
            env.current_run._note_refused_host(url.host)
        raise BadInput(f"give a whole https URL at one of {', '.join(it.base_url for it in env.info.services)}")
    signed = httpx.Headers({name: it for name, it in headers.items() if name.lower() not in OF_THE_CONNECTION})
    signed.setdefault("authorization", env.info.authorizations[service.name])
    return signed


def describe(response: httpx.Response, offset: int, limit: int) -> str:
    lines = [f"HTTP {response.status_code}"]
    lines += [f"{name}: {response.headers[name]}" for name in SHOWN_HEADERS if name in response.headers]
    body, encoding = to_text(response.content)
    if encoding == "base64":
        lines.append(f"The body is {len(response.content)} bytes of binary data, shown as base64.")
    return "\n".join((*lines, "", excerpt(body, offset, limit, repeatable=response.request.method == "GET")))


def excerpt(text: str, offset: int, limit: int, *, repeatable: bool = True) -> str:
    end = offset + limit
    if end >= len(text):
        return text[offset:]
    advice = f"Call again with offset={end} for more" if repeatable else "Ask for fewer items or fields"
    return f"{text[offset:end]}\n[Cut at character {end} of {len(text)}. {advice}.]"
