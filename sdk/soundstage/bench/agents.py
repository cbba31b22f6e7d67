"""What the runner asks of an agent, and the agents that need no model. Each can be pickled."""

import os
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from soundstage.bench.outcomes import Status
from soundstage.environment import Environment
from soundstage.sandbox.capture import Capture
from soundstage.sandbox.processes import TIMED_OUT, Completed, as_shell_code
from soundstage.sandbox.redaction import secrets_within_reach
from soundstage_replicas.errors import BadInput
from soundstage_replicas.wire.fingerprints import Secrets, fingerprints
from soundstage_replicas.wire.secret_shapes import REDACTED, is_secret, redacted_command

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
    written: dict[str, bytes] = field(default_factory=dict)  # by a shell of its own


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
    share: tuple[str, ...] = ()
    variables: dict[str, str] = field(default_factory=dict, repr=False)

    @property
    def access(self) -> dict[str, Any]:
        """As `env.run` and the executors take it."""
        return {name: getattr(self, name) for name in ("sealed", "allow", "hide", "share", "variables")}

    @property
    def options(self) -> dict[str, Any]:
        shown = {name: REDACTED if is_secret(name, value) else value for name, value in self.variables.items()}
        return {"timeout": self.timeout, **self.access, "share": self.share or None, "variables": shown or None}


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
        solve = partial(env.solve, sealed=self.confinement.sealed)
        return _run_program(solve, ["sh", "-c", env.info.solution or ""], self.confinement.timeout)


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    confinement: Confinement = Confinement()
    fresh_folder: bool = False

    @property
    def options(self) -> dict[str, Any]:
        secrets = Secrets(fingerprints(secrets_within_reach({**os.environ, **self.confinement.variables}, [], ".")))
        command = list(map(secrets.struck_text, redacted_command(self.words)))
        return {"command": command, "fresh_folder": self.fresh_folder, **self.confinement.options}

    def attempt(self, env: Environment) -> Attempt:
        folder = env.scratch.workspace if self.fresh_folder else None
        run = partial(env.run, self.words, cwd=folder, **self.confinement.access)
        return _run_program(run, list(self.words), self.confinement.timeout)


def _run_program(run: Callable[..., Completed], words: list[str], timeout: float) -> Attempt:
    attempt = Attempt(command=words)
    with Capture(MAX_LOG) as out, Capture(MAX_LOG) as err:
        try:
            # In a session of its own, Ctrl-C cannot end it in a way that would be recorded as its failure.
            streams = {"stdin": subprocess.DEVNULL, "stdout": out, "stderr": err, "start_new_session": True}
            code = run(timeout=timeout, **streams).returncode
            attempt.exit_code = as_shell_code(code)
            attempt.error = f"the command exited with {attempt.exit_code}" if code else None
        except subprocess.TimeoutExpired:
            attempt.status, attempt.exit_code = "timed_out", TIMED_OUT
        except OSError as error:
            raise BadInput(f"cannot run {words[0]}: {error.strerror}") from None
    attempt.files = {suffix: text for suffix, text in ((".stdout.txt", out.text), (".stderr.txt", err.text)) if text}
    return attempt
