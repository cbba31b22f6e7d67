"""What the runner asks of an agent, and the agents that need no model. Each can be pickled."""

import subprocess
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from soundstage.bench.outcomes import Status
from soundstage.capture import Capture
from soundstage.environment import Environment
from soundstage.launching import TIMED_OUT, as_shell_code
from soundstage_replicas.errors import BadInput

TASK_SECONDS = 480
MAX_LOG = 1_000_000


@dataclass
class Attempt:
    """How an agent's work on a task ended."""

    status: Status = "finished"
    answer: str | None = None  # None leaves it at what the command printed
    error: str | None = None
    command: list[str] | None = None
    exit_code: int | None = None
    turns: int | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None
    files: dict[str, str] = field(default_factory=dict)  # to keep beside the run's page, by suffix


class Agent(Protocol):
    @property
    def options(self) -> dict[str, Any]:
        """What decides its results, as JSON. No secret belongs here."""

    def attempt(self, env: Environment) -> Attempt: ...


@dataclass(frozen=True)
class Confinement:
    timeout: float = TASK_SECONDS
    sealed: bool | None = None
    allow: tuple[str, ...] = ()
    hide: tuple[Path, ...] = ()

    @property
    def options(self) -> dict[str, Any]:
        return {"timeout": self.timeout, "sealed": self.sealed, "allow": self.allow, "hide": self.hide}


@dataclass(frozen=True)
class Noop:
    @property
    def options(self) -> dict[str, Any]:
        return {}

    def attempt(self, env: Environment) -> Attempt:
        return Attempt()


@dataclass(frozen=True)
class Reference:
    confinement: Confinement = Confinement()

    @property
    def options(self) -> dict[str, Any]:
        return self.confinement.options

    def attempt(self, env: Environment) -> Attempt:
        return _run_program(env.solve, ["sh", "-c", env.info.solution or ""], self.confinement)


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    confinement: Confinement = Confinement()
    fresh_folder: bool = False

    @property
    def options(self) -> dict[str, Any]:
        return {"command": self.words, "fresh_folder": self.fresh_folder, **self.confinement.options}

    def attempt(self, env: Environment) -> Attempt:
        with env.new_workspace() if self.fresh_folder else nullcontext() as folder:
            run = partial(env.run, self.words, allow=self.confinement.allow, hide=self.confinement.hide, cwd=folder)
            return _run_program(run, list(self.words), self.confinement)


def _run_program(
    run: Callable[..., "subprocess.CompletedProcess[Any]"], words: list[str], confinement: Confinement
) -> Attempt:
    attempt = Attempt(command=words)
    with Capture(MAX_LOG) as out, Capture(MAX_LOG) as err:
        try:
            # In a session of its own, Ctrl-C cannot end it in a way that would be recorded as its failure.
            streams = {"stdin": subprocess.DEVNULL, "stdout": out, "stderr": err, "start_new_session": True}
            code = run(sealed=confinement.sealed, timeout=confinement.timeout, **streams).returncode
            attempt.exit_code = as_shell_code(code)
            attempt.error = f"the command exited with {attempt.exit_code}" if code else None
        except subprocess.TimeoutExpired:
            attempt.status, attempt.exit_code = "timed_out", TIMED_OUT
        except OSError as error:
            raise BadInput(f"cannot run {words[0]}: {error.strerror}") from None
    attempt.files = {suffix: text for suffix, text in ((".stdout.txt", out.text), (".stderr.txt", err.text)) if text}
    return attempt
