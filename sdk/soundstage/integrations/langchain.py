"""A tool for LangChain and LangGraph."""

from typing import Annotated

from soundstage.client.extras import needing
from soundstage.episodes.tools import CODE, executor_tool
from soundstage.executors import Executor

with needing("langchain"):
    from langchain.tools import BaseTool, tool


def create_tool(executor: Executor) -> BaseTool:
    """A tool for LangChain, which runs the code that it is given in the `executor`."""
    described = executor_tool(executor)

    def execute(code: Annotated[str, CODE]) -> str:
        return executor.execute(code).text

    return tool(described.name, description=described.description)(execute)
