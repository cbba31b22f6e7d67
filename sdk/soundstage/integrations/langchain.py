"""A tool for LangChain and LangGraph."""

from typing import Annotated

from soundstage.executors import Executor
from soundstage.extras import needing
from soundstage.integrations.descriptions import CODE, tool_description, tool_name

with needing("langchain"):
    from langchain.tools import BaseTool, tool


def create_tool(executor: Executor) -> BaseTool:
    def execute(code: Annotated[str, CODE]) -> str:
        return executor.execute(code).text

    return tool(tool_name(executor), description=tool_description(executor))(execute)
