"""The tools that an episode gives a model, in the shape of OpenAI's chat completions."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from soundstage.executors import Executor, PythonExecutor
from soundstage_replicas.errors import BadInput

BASH, CODE = "execute_bash", "The code to run."
MAX_BODY = 20_000  # characters of a reply, by default
MAX_DEPTH = 50  # of a call's arguments, and of a message. A server takes JSON that is a little deeper
MAX_PROBLEMS = 10  # that an error lists

_RUN_BASH = "Run bash code, and get its output."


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
        return _schema(self.name, self.description, self._checked.json_schema())

    def call(self, arguments: object) -> str:
        try:
            return self._checked.validate_python(read_arguments(arguments))
        except ValidationError as error:
            problems = (f"`{'.'.join(map(str, it['loc']))}`: {it['msg']}" for it in error.errors()[:MAX_PROBLEMS])
            raise BadInput(f"The arguments do not fit {self.name}. {'; '.join(problems)}") from None


def read_arguments(written: object) -> dict[str, Any]:
    """Through JSON in any case, so that a tool gets nothing that a request could not carry."""
    try:
        text = written if isinstance(written, str) else json.dumps({} if written is None else written, default=dict)
        given = json.loads(text or "{}")
        json.dumps(given, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, TypeError, RecursionError) as error:
        raise BadInput(f"The arguments must be a JSON object: {error}") from None
    if not isinstance(given, dict) or is_too_deep(given):
        raise BadInput(f"The arguments must be a JSON object, nested at most {MAX_DEPTH} deep.")
    return given


def is_too_deep(value: object, room: int = MAX_DEPTH) -> bool:
    inside = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return room < 0 or any(is_too_deep(it, room - 1) for it in inside)


def bash_schema() -> dict[str, Any]:
    """Where there is no executor to describe."""
    code = {"type": "string", "description": CODE}
    return _schema(BASH, _RUN_BASH, {"type": "object", "properties": {"code": code}, "required": ["code"]})


def _schema(name: str, description: str, parameters: dict[str, Any]) -> dict[str, Any]:
    return {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}


def executor_tool(executor: Executor) -> Tool:
    def execute(code: Annotated[str, Field(description=CODE)]) -> str:
        return executor.execute(code).text

    if isinstance(executor, PythonExecutor):
        name = "execute_python"
        action = "Run Python code, and get what it prints. Call these web APIs from it, with a library such as httpx:"
    else:
        name, action = BASH, f"{_RUN_BASH} Call these web APIs from it, with a tool such as curl:"
    lines = (
        action,
        *(f"- {it.address}" for it in executor.env.info.services),
        "You are signed in already: where an API wants a token, any placeholder works.",
        f"Files last from one call to the next; variables do not. A call may take {executor.timeout:g} seconds.",
    )
    return Tool(name, "\n".join(lines), execute)
