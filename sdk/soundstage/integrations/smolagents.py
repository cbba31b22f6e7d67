"""A tool for smolagents."""

from soundstage.executors import Executor
from soundstage.extras import needing
from soundstage.integrations.descriptions import CODE, tool_description, tool_name

with needing("smolagents"):
    from smolagents import Tool


def create_tool(executor: Executor) -> Tool:
    class Execute(Tool):
        name = tool_name(executor)
        description = tool_description(executor)
        inputs = {"code": {"type": "string", "description": CODE}}
        output_type = "string"

        def forward(self, code: str) -> str:
            return executor.execute(code).text

    return Execute()
