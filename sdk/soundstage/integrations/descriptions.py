"""What a model is told about an environment and its executor, whatever the framework."""

from soundstage.bench.prompts import ADDRESSES, local_start
from soundstage.environment import Environment
from soundstage.executors import Executor, PythonExecutor

CODE = "The code to run."


def instructions(env: Environment) -> str:
    """A system prompt. It gives the environment's time, without which "tomorrow" means nothing."""
    return (
        "You carry out a user's task by calling web APIs with your tool. Look up the ids and facts that you need, and "
        "change only what the task calls for. Your last message is your answer to the user. "
        f"The time is {local_start(env)}."
    )


def tool_name(executor: Executor) -> str:
    return "execute_python" if isinstance(executor, PythonExecutor) else "execute_bash"


def tool_description(executor: Executor) -> str:
    if isinstance(executor, PythonExecutor):
        action = "Run Python code, and get what it prints. Call these web APIs from it, with a library such as httpx:"
    else:
        action = "Run bash code, and get its output. Call these web APIs from it, with a tool such as curl:"
    lines = (
        action,
        *(f"- {ADDRESSES[service]}" for service in executor.env.info.users),
        "You are signed in already: where an API wants a token, any placeholder works.",
        f"Files last from one call to the next; variables do not. A call may take {executor.timeout:g} seconds.",
    )
    return "\n".join(lines)
