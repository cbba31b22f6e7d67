"""A tool for the OpenAI Agents SDK."""

from typing import Annotated

from soundstage.asynchronous import in_thread
from soundstage.client.extras import needing
from soundstage.episodes.tools import CODE, executor_tool
from soundstage.executors import Executor

with needing("openai-agents"):
    from agents import FunctionTool, function_tool


def create_tool(executor: Executor) -> FunctionTool:
    """A tool for the OpenAI Agents SDK, which runs the code that it is given in the `executor`."""
    described = executor_tool(executor)

    async def execute(code: Annotated[str, CODE]) -> str:
        return (await in_thread(executor.execute, code)).text

    return function_tool(execute, name_override=described.name, description_override=described.description)
