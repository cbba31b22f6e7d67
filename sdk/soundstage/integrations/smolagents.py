"""A tool for smolagents."""

from soundstage.client.extras import needing
from soundstage.episodes.tools import CODE, executor_tool
from soundstage.executors import Executor

with needing("smolagents"):
    from smolagents import Tool


def create_tool(executor: Executor) -> Tool:
    """A tool for smolagents, which runs the code that it is given in the `executor`."""
    described = executor_tool(executor)

    class Execute(Tool):
        name = described.name
        description = described.description
        inputs = {"code": {"type": "string", "description": CODE}}
        output_type = "string"

        def forward(self, code: str) -> str:
            return executor.execute(code).text

    return Execute()
