"""Tools that send one request each. None reads the spec, the diff or this machine's files."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import httpx
from pydantic import Field

from soundstage.client.environment import Environment
from soundstage.episodes.api_calls import Upload, body_options, describe, excerpt, send
from soundstage.episodes.tools import MAX_BODY, Tool
from soundstage_proxy.control import endpoints
from soundstage_proxy.control.messages.services import OperationQuery, ServiceInfo
from soundstage_replicas.errors import BadInput

Offset = Annotated[int, Field(ge=0, description="The character at which to go on reading a reply that was cut.")]
Scalar = str | bool | int | float


def api_tools(env: Environment, max_output: int = MAX_BODY) -> list[Tool]:
    return _tools(_Api(env, max_output), env.info.services)


def api_schemas(services: Sequence[ServiceInfo]) -> list[dict[str, Any]]:
    """What a model would be told of them, where there is no environment to call."""
    return [it.schema for it in _tools(object.__new__(_Api), services)]


def _tools(api: "_Api", services: Sequence[ServiceInfo]) -> list[Tool]:
    apis = ", ".join(f"{it.name} ({it.address})" for it in services)
    calling = f"Send an HTTP request to {apis}. You are already signed in. Gives the status and the body."
    looking = "List the operations that have the query's words. An exact name gives its arguments, or a GraphQL type."
    return [Tool("call_api", calling, api.call_api), Tool("look_up_operation", looking, api.look_up_operation)]


class _Api:
    """The signatures are what the model reads."""

    def __init__(self, env: Environment, max_output: int) -> None:
        self._env = env
        self._max_output = max_output

    def call_api(
        self,
        method: Literal["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"],
        url: str,
        query: Annotated[dict[str, Scalar | list[Scalar]] | None, Field(description="A list repeats its key.")] = None,
        headers: dict[str, str] | None = None,
        json_body: dict[str, Any] | list[Any] | None = None,
        form: Annotated[dict[str, Any] | None, Field(description="A value that is no string is sent as JSON.")] = None,
        file: Annotated[Upload | None, Field(description="A file to upload, after the form's fields.")] = None,
        offset: Offset = 0,
    ) -> str:
        if offset and method != "GET":
            raise BadInput("offset sends the request again, so it is only for GET")
        target = httpx.URL(url).copy_merge_params(query) if query else httpx.URL(url)
        response = send(self._env, method, target, headers or {}, **body_options(json_body, form, file))
        return describe(response, offset, self._max_output)

    def look_up_operation(
        self,
        service: Annotated[str, Field(description="One of the names in the description of call_api.")],
        query: Annotated[str, Field(max_length=200)] = "",
        offset: Offset = 0,
    ) -> str:
        if service not in self._env.info.users:
            raise BadInput.unknown("service", service, self._env.info.users)
        found = self._env._backend.call(
            endpoints.LOOK_UP_OPERATION, OperationQuery(service=service, query=query.strip())
        )
        return excerpt(found.text, offset, self._max_output)
