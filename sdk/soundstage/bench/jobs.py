"""One trial of one task: a job goes in, and an outcome comes out."""

import errno
import time
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from soundstage.bench.agents import Agent, Attempt
from soundstage.bench.outcomes import Outcome
from soundstage.pages.run_page import render_run
from soundstage.run import Run
from soundstage.stage import Soundstage
from soundstage.tasks.loading import Task
from soundstage_replicas.errors import BadInput
from soundstage_replicas.grading.verdict import Verdict

_BAD_NAME = errno.ENAMETOOLONG, errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.EINVAL, errno.EILSEQ


@dataclass(frozen=True)
class Server:
    """A data folder to embed a server on, or the URL of a running one."""

    home: Path
    url: str | None = None
    key: str | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Job:
    server: Server
    agent: Agent
    task: Task
    trial: int
    seed: int
    folder: Path  # of the results
    fallbacks: bool = True  # False overrides the task


@dataclass(frozen=True)
class Done:
    outcome: Outcome
    files: dict[str, str]  # the run's page and what belongs beside it, by suffix
    written: dict[str, bytes]  # by the agent


def run_job(job: Job) -> Outcome:
    """Works in any process. The first call there opens a server, which later calls share."""
    return run_job_on(_stage(job.server), job)


@cache
def _stage(server: Server) -> Soundstage:
    return Soundstage(server.url, server.key, home=server.home)


def run_job_on(stage: Soundstage, job: Job) -> Outcome:
    return keep_files(job.folder, attempt_job(stage, job))


def attempt_job(stage: Soundstage, job: Job) -> Done:
    with stage.environment(task=job.task, seed=job.seed) as env:
        env.throwaway = True
        run, started = env.current_run, time.monotonic()
        attempt = job.agent.attempt(env)
        seconds = time.monotonic() - started
        run.end(attempt.command, attempt.exit_code)
        verdict = run.grade(task=None if job.fallbacks else _without_fallbacks(job.task), answer=attempt.answer)
        outcome = _outcome(job, run, attempt, verdict, seconds)
        page = render_run(run.result(), run.steps())
        logs = {suffix: env.redaction.text(text) for suffix, text in attempt.files.items()}
        return Done(outcome, {".html": page, **logs}, env.written_files() | attempt.written)


def _without_fallbacks(task: Task) -> Task:
    return replace(task, id=None, document={**task.document, "fallbacks": False})


def _outcome(job: Job, run: Run, attempt: Attempt, verdict: Verdict, seconds: float) -> Outcome:
    earns = attempt.status in ("finished", "turn_limit")
    return Outcome(
        task=job.task.name,
        trial=job.trial,
        seed=job.seed,
        services=job.task.services,
        run_id=run.id,
        status=attempt.status,
        passed=earns and verdict.passed,
        assertions_passed=verdict.score.passed if earns else 0,
        assertions=verdict.score.total,
        reward=verdict.reward if earns else 0,
        collateral=len(verdict.collateral),
        gaps=len(verdict.gaps),
        seconds=seconds,
        failures=verdict.failures,
        error=attempt.error and run.redaction.text(attempt.error),
        turns=attempt.turns,
        input_tokens=attempt.input_tokens,
        output_tokens=attempt.output_tokens,
        cost=attempt.cost,
        sealed=run.sealed,
    )


def keep_files(folder: Path, done: Done) -> Outcome:
    page = folder / done.outcome.page
    try:
        page.parent.mkdir(parents=True, exist_ok=True)
        for suffix, text in done.files.items():
            page.with_suffix(suffix).write_text(text, encoding="utf-8", errors="replace")
        for name, data in done.written.items():
            _keep_written(page.with_suffix(".files") / name, data)
    except OSError as error:
        raise BadInput(f"cannot write to {page.parent}: {error.strerror}") from None
    return done.outcome


def _keep_written(path: Path, data: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    except OSError as error:
        if error.errno not in _BAD_NAME:  # which the agent chose, and must not stop the bench
            raise
