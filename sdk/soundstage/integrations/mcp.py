"""One environment as an MCP server. Nothing that it offers reads the spec, the diff or this machine's files."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Annotated, Any, Literal

import httpx
from pydantic import Field

from soundstage.environment import Environment
from soundstage.extras import needing
from soundstage.integrations.mcp_calls import Upload, body_options, describe, excerpt, send
from soundstage.integrations.mcp_lookup import APIS, look_up
from soundstage_replicas.errors import BadInput, SoundstageError, unknown_name

with needing("mcp"):
    from mcp.server.mcpserver import MCPServer
    from mcp.server.mcpserver.exceptions import ToolError
    from mcp.server.mcpserver.prompts import Prompt
    from mcp.types import ToolAnnotations

Offset = Annotated[int, Field(ge=0, description="The character at which to go on reading a reply that was cut.")]
Scalar = str | bool | int | float


def build_server(env: Environment, max_output: int) -> MCPServer:
    tools = _Tools(env, max_output)
    apis = ", ".join(f"{name} ({APIS[name].base_url})" for name in env.info.users)
    server = MCPServer(
        "soundstage",
        version=version("soundstage"),
        instructions=f"You can use {apis}. Find an operation with look_up_operation, and send it with call_api.",
        log_level="WARNING",
    )
    # Not every client passes the instructions on to its model.
    calling = f"Send an HTTP request to {apis}. You are already signed in. Gives the status and the body."
    server.add_tool(tools.call_api, description=calling, structured_output=False)
    server.add_tool(tools.look_up_operation, annotations=ToolAnnotations(read_only_hint=True), structured_output=False)
    if env.current_run.wants_answer:
        server.add_tool(tools.submit_answer, structured_output=False)
    if env.prompt:
        server.add_prompt(Prompt.from_function(lambda: env.prompt, name="task", description="What you are to do."))
    return server


class _Tools:
    """The signatures and docstrings are what the model reads."""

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
        with _told_to_the_model():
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
        """List the operations that have the query's words. An exact name gives its arguments, or a GraphQL type."""
        with _told_to_the_model():
            if service not in self._env.info.users:
                raise BadInput(unknown_name("service", service, self._env.info.users))
            return excerpt(look_up(service, query.strip()), offset, self._max_output)

    def submit_answer(self, answer: str) -> str:
        """Give your final answer to the user, who sees nothing else that you say. A later one replaces it."""
        self._env.current_run.answer = answer
        return "Recorded."


@contextmanager
def _told_to_the_model() -> Iterator[None]:
    """The SDK keeps the text of any other exception from the client."""
    try:
        yield
    except (SoundstageError, httpx.InvalidURL, UnicodeEncodeError) as error:
        raise ToolError(str(error)) from None
