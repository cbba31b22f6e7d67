"""A tool for the OpenAI Agents SDK."""

from typing import Annotated

from soundstage.asynchronous import in_thread
from soundstage.executors import Executor
from soundstage.extras import needing
from soundstage.integrations.descriptions import CODE, tool_description, tool_name

with needing("openai-agents"):
    from agents import FunctionTool, function_tool


def create_tool(executor: Executor) -> FunctionTool:
    async def execute(code: Annotated[str, CODE]) -> str:
        return (await in_thread(executor.execute, code)).text

    return function_tool(execute, name_override=tool_name(executor), description_override=tool_description(executor))
