"""One episode as an MCP server."""

from collections.abc import Callable
from functools import wraps
from importlib.metadata import version
from typing import Any

from soundstage.client.extras import needing
from soundstage.episodes.episode import Episode, ToolFailed

with needing("mcp"):
    from mcp.server.mcpserver import MCPServer
    from mcp.server.mcpserver.exceptions import ToolError
    from mcp.server.mcpserver.prompts import Prompt
    from mcp.types import ToolAnnotations


def build_server(episode: Episode) -> MCPServer:
    """A server that offers the tools and the prompt of an `episode`."""
    how = "Find an operation with look_up_operation, and send it with call_api."
    server = MCPServer(
        "soundstage", version=version("soundstage"), instructions=f"{episode.briefing} {how}", log_level="WARNING"
    )

    def submit_answer(answer: str) -> str:
        """Give your final answer to the user, who sees nothing else that you say. A later one replaces it."""
        episode.env.current_run.answer = answer
        return "Recorded."

    for tool in episode._tools.values():
        hints = ToolAnnotations(read_only_hint=True) if tool.name == "look_up_operation" else None
        function = _told_to_the_model(episode, tool.function)
        server.add_tool(function, tool.name, description=tool.description, annotations=hints, structured_output=False)
    server.add_tool(submit_answer, structured_output=False)
    if episode.prompt:
        server.add_prompt(Prompt.from_function(lambda: episode.prompt, name="task", description="What you are to do."))
    return server


def _told_to_the_model(episode: Episode, function: Callable[..., str]) -> Callable[..., str]:
    """The SDK keeps the text of any other exception from the client."""

    @wraps(function)
    def call(**arguments: Any) -> str:
        try:
            with episode._using_a_tool():
                return function(**arguments)
        except ToolFailed as error:
            raise ToolError(str(error)) from None

    return call
