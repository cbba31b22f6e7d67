"""The tools that an episode gives a model, in the shape of OpenAI's chat completions."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from soundstage.executors import Executor, PythonExecutor
from soundstage_replicas.errors import BadInput

CODE = "The code to run."


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    function: Callable[..., str]  # its signature is what the model reads

    @cached_property
    def _checked(self) -> TypeAdapter[str]:
        """Validating arguments with it calls the function."""
        signature: Any = self.function
        return TypeAdapter(signature)

    @property
    def schema(self) -> dict[str, Any]:
        parameters = self._checked.json_schema()
        return {
            "type": "function",
            "function": {"name": self.name, "description": self.description, "parameters": parameters},
        }

    def call(self, arguments: Mapping[str, Any] | str) -> str:
        try:
            given = json.loads(arguments) if isinstance(arguments, str) else dict(arguments)
            if isinstance(given, dict):
                return self._checked.validate_python(given)
        except ValidationError as error:
            problems = (f"`{'.'.join(map(str, it['loc']))}`: {it['msg']}" for it in error.errors())
            raise BadInput(f"The arguments do not fit {self.name}. {'; '.join(problems)}") from None
        except (json.JSONDecodeError, RecursionError):
            pass
        raise BadInput("The arguments must be a JSON object.")


def executor_tool(executor: Executor) -> Tool:
    def execute(code: Annotated[str, Field(description=CODE)]) -> str:
        return executor.execute(code).text

    if isinstance(executor, PythonExecutor):
        name = "execute_python"
        action = "Run Python code, and get what it prints. Call these web APIs from it, with a library such as httpx:"
    else:
        name = "execute_bash"
        action = "Run bash code, and get its output. Call these web APIs from it, with a tool such as curl:"
    lines = (
        action,
        *(f"- {it.address}" for it in executor.env.info.services),
        "You are signed in already: where an API wants a token, any placeholder works.",
        f"Files last from one call to the next; variables do not. A call may take {executor.timeout:g} seconds.",
    )
    return Tool(name, "\n".join(lines), execute)
