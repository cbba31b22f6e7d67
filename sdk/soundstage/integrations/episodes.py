"""One graded attempt at a task, for a framework that opens, drives and closes it from separate hooks."""

import threading
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from soundstage.bench.selection import select
from soundstage.executors import BashExecutor
from soundstage.integrations.descriptions import instructions
from soundstage.sandbox.access import Paths
from soundstage.stage import Soundstage
from soundstage.tasks.loading import Task
from soundstage_proxy.home import default_home
from soundstage_replicas.errors import BadInput, SoundstageError
from soundstage_replicas.grading.verdict import Verdict


def shared_stage(url: str | None) -> Soundstage:
    """One for the life of the process, since a framework may run a task again at any time."""
    return _stage(url, default_home())


@cache
def _stage(url: str | None, home: Path) -> Soundstage:
    return Soundstage(url, home=home)


def choose_tasks(
    stage: Soundstage, suite: str, split: str | None, services: Sequence[str], limit: int | None
) -> list[Task]:
    if limit is not None and limit < 1:
        raise BadInput("limit must be at least 1")
    return select(stage.tasks(suite), services=services, split=split, limit=limit)


@dataclass(frozen=True)
class Graded:
    run_id: str
    verdict: Verdict

    @property
    def metadata(self) -> dict[str, Any]:
        """Without the reward, which a run with a gap must not have."""
        return {"run_id": self.run_id, **self.verdict.model_dump(mode="json", exclude={"reward"})}

    @property
    def spoilt(self) -> str | None:
        """Why the run must not be scored, if it met a gap."""
        gaps = "; ".join(f"{gap.service} {gap.operation}: {gap.reason}" for gap in self.verdict.gaps)
        return f"run {self.run_id} met a gap in Soundstage: {gaps}" if gaps else None


class Episode:
    """Keep it before calling `open`, so that `close` also cleans up after an `open` that failed or was cancelled."""

    shell: BashExecutor
    instructions: str
    prompt: str

    def __init__(self) -> None:
        self._resources = ExitStack()
        self._lock = threading.Lock()
        self._closed = False

    def open(
        self,
        stage: Soundstage,
        task: Task,
        *,
        seed: int,
        timeout: float,
        sealed: bool | None,
        hide: Paths,
        share: Paths,
    ) -> None:
        with self._lock:
            if self._closed:
                raise SoundstageError("this episode is closed")
            env = self._resources.enter_context(stage.environment(task=task, seed=seed))
            self.shell = self._resources.enter_context(
                BashExecutor(env, timeout=timeout, sealed=sealed, hide=hide, share=share)
            )
            self.instructions, self.prompt = instructions(env), env.prompt or ""

    def grade(self, answer: str) -> Graded:
        self.shell.close()  # waits for a command that a time limit left running
        run = self.shell.env.current_run
        run.answer = answer
        run.end()
        return Graded(run.id, run.grade())

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._resources.close()
