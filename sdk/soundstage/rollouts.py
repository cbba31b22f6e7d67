"""One attempt at a task, as a trainer wants it."""

import subprocess
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from soundstage.environment import Environment
from soundstage.sandbox.access import Command
from soundstage.sandbox.capture import Capture
from soundstage_replicas.errors import BadInput, LimitReached, SoundstageError, TimedOut
from soundstage_replicas.grading.verdict import Check, Gap, Verdict

MAX_DEFAULT_JOBS = 32
MAX_ERROR_BYTES = 2000

# A command, or a function that acts in the environment and may return its answer.
Agent = Command | Callable[[Environment], object]


@dataclass(frozen=True)
class Rollout:
    run_id: str
    verdict: Verdict
    answer: str | None
    error: str | None  # why the agent stopped early. What it had done by then is graded
    files: dict[str, bytes] = field(default_factory=dict, repr=False)  # what its commands wrote, under work/ and tmp/

    @property
    def reward(self) -> float:
        return self.verdict.reward

    @property
    def checks(self) -> list[Check]:
        return self.verdict.checks

    @property
    def gaps(self) -> list[Gap]:
        """Where Soundstage failed the agent. Leave a rollout that has any out of training."""
        return self.verdict.gaps


@dataclass
class Attempt:
    """Collects how an agent's turn in an environment ended."""

    env: Environment
    error: str | None = None

    def __post_init__(self) -> None:
        self.env.throwaway = True

    def run_command(self, command: Command, options: dict[str, Any]) -> None:
        try:
            with Capture(MAX_ERROR_BYTES) as errors:
                streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": errors}
                done = self.env.run(command, **streams | options)
        except subprocess.TimeoutExpired as error:
            self.error = f"killed after {error.timeout:g} seconds"
        except OSError as error:
            raise BadInput(f"cannot run {command[0]}: {error.strerror}") from None
        else:
            if done.returncode:
                self.error = f"exited with {done.returncode}: {errors.text}".strip()

    @contextmanager
    def calling(self) -> Iterator[None]:
        """One agent's crash must not lose the rest of its group. A fault of set-up would hit them all."""
        try:
            yield
        except Exception as error:
            if isinstance(error, SoundstageError) and not isinstance(error, TimedOut | LimitReached):
                raise
            self.error = "".join(traceback.format_exception(error))

    def note_answer(self, returned: object) -> None:
        if isinstance(returned, str):
            self.env.current_run.answer = returned

    def finish(self) -> Rollout:
        run = self.env.current_run
        run.end()
        answer, error = run.redaction.as_graded(run.answer), self.error and run.redaction.text(self.error)
        return Rollout(run.id, run.grade(), answer, error, self.env.written_files())


def roll_out(env: Environment, agent: Agent, options: dict[str, Any]) -> Rollout:
    attempt = Attempt(env)
    if callable(agent):
        with attempt.calling():
            attempt.note_answer(agent(env))
    else:
        attempt.run_command(agent, options)
    return attempt.finish()


def check_group(n: int, jobs: int | None) -> int:
    """Gives how many run at a time."""
    if n < 1 or (jobs is not None and jobs < 1):
        raise BadInput("n and jobs must be at least 1")
    return jobs or min(n, MAX_DEFAULT_JOBS)
