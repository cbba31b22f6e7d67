"""Running every trial of some tasks that a results folder still lacks."""

import hashlib
import json
import re
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from soundstage.bench.agents import Agent
from soundstage.bench.jobs import Job, Server, run_job_on
from soundstage.bench.outcomes import REVEALING, RUNS_FOLDER, Outcome, Settings
from soundstage.bench.recording import Earlier, recording
from soundstage.bench.workers import run_in_workers
from soundstage.client.check_imports import load_check
from soundstage.client.judge import SettledJudge
from soundstage.client.tasks import Task, read_check_of
from soundstage.sandbox.answers import remember_source
from soundstage.stage import Soundstage
from soundstage_proxy.control.messages.templates import TemplateInfo
from soundstage_replicas.documents import labelled
from soundstage_replicas.errors import BadInput
from soundstage_replicas.grading.verdict import GRADER_VERSION
from soundstage_replicas.store.step import Fidelity
from soundstage_replicas.store.templates import CARRIED_NAME


@dataclass(frozen=True)
class Bench:
    suite: str
    tasks: Sequence[Task]
    agent: Agent
    trials: int = 1
    seed: int = 0
    fallbacks: bool = True
    judge: SettledJudge = False
    closed_world: bool = False
    fidelity: Fidelity | None = None
    impersonation: bool = False

    def settings(self, templates: Sequence[TemplateInfo], grader: int | None = GRADER_VERSION) -> Settings:
        judge = self.judge or None
        options = {
            **self.agent.options,
            "trials": self.trials,
            "seed": self.seed,
            "fallbacks": self.fallbacks,
            "grader": grader,
            "closed_world": self.closed_world,
            "fidelity": self.fidelity,
            "impersonation": self.impersonation or None,
            "judge_model": judge and judge.model,
            "judge_base_url": judge and judge.base_url,
            "judge_parameters": (judge and judge.parameters) or None,
            "tasks": len(self.tasks),
            "tasks_digest": _digest(sorted((task.name, task.document) for task in self.tasks)),
        }
        return Settings(
            suite=self.suite,
            suite_digest=next(filter(None, (it.suite_digest for it in self.tasks)), None),
            agent=re.sub(r"\B(?=[A-Z])", "-", type(self.agent).__name__).lower(),
            options=options,
            task_digests={it.name: _digest(_file_of(it)) for it in self.tasks},
            world_digests={it.name: _digest(_world_of(it, templates)) for it in self.tasks},
        )

    def jobs(self, server: Server, folder: Path) -> list[Job]:
        how = self.fallbacks, self.judge, self.closed_world, self.fidelity, self.impersonation
        return [
            Job(server, self.agent, task, trial, self.seed + trial, folder.absolute(), *how)
            for trial in range(self.trials)
            for task in self.tasks
        ]


def run_bench(
    stage: Soundstage,
    bench: Bench,
    folder: Path,
    *,
    earlier: Earlier = "refuse",
    workers: int | None = None,
    ray: str | None = None,
    url: str | None = None,
    key: str | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> None:
    """`earlier` says what to do with results that the folder holds already.

    `url` and `key` are those of `stage`, if it joined a server. `ray` is the address of a cluster to use.
    """
    if (
        any(it.path and it.path.resolve().parent == folder.resolve() for it in bench.tasks)
        and Path(bench.suite).is_dir()
    ):
        raise BadInput(f"{folder} holds the tasks, and results there would be read as tasks; give another --out")
    _load_checks(bench.tasks)
    grader = GRADER_VERSION if stage._backend.is_embedded else None
    everything = bench.jobs(Server(stage.home, url, key), folder)
    with recording(folder, bench.settings(stage.templates(), grader), earlier) as record:
        _hide_from_agents(stage.home, folder)
        jobs = [job for job in everything if (job.task.name, job.trial) not in record.done]
        done = len(everything) - len(jobs)
        progress(done, len(everything))
        with closing(_run(stage, jobs, workers, ray)) as outcomes:
            for outcome in outcomes:
                record.add(outcome)
                done += 1
                progress(done, len(everything))


def _load_checks(tasks: Sequence[Task]) -> None:
    """So that a broken one stops the bench before any agent has run."""
    for task in tasks:
        if sources := read_check_of(task):
            with labelled(task.name):
                load_check(sources)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def _file_of(task: Task) -> object:
    """With the code of its check, which decides its results as its assertions do."""
    check = read_check_of(task)
    return [task.document, {name: it.code.hex() for name, it in check.sources.items()}] if check else task.document


def _world_of(task: Task, templates: Sequence[TemplateInfo]) -> list[str]:
    groups = tuple(f"{name}/" for name in task.templates)
    carried = filter(CARRIED_NAME.fullmatch, task.templates)  # such a name holds a hash
    return sorted([*carried, *(it.digest for it in templates if f"{it.name}/".startswith(groups))])


def _run(stage: Soundstage, jobs: list[Job], workers: int | None, ray: str | None) -> Generator[Outcome, None, None]:
    if ray is not None:
        from soundstage.bench.on_ray import run_on_ray

        return run_on_ray(stage, ray, jobs, workers)
    count = min(workers or 1, len(jobs))
    return run_in_workers(jobs, count) if count > 1 else (run_job_on(stage, it) for it in jobs)


def _hide_from_agents(home: Path, folder: Path) -> None:
    """From those of later benches too."""
    (folder / RUNS_FOLDER).mkdir(exist_ok=True)
    home.mkdir(parents=True, exist_ok=True)
    if not folder.resolve().is_relative_to(home.resolve()):
        for name in REVEALING:
            remember_source(home, folder / name)
