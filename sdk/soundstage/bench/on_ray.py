"""Running jobs on a Ray cluster."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial

from soundstage.bench.agents import Reference
from soundstage.bench.jobs import Done, Job, attempt_job, keep_files
from soundstage.bench.outcomes import Outcome
from soundstage.cluster.driver import run_on_cluster
from soundstage.stage import Soundstage
from soundstage.tasks.loading import Task


def run_on_ray(
    stage: Soundstage, address: str, jobs: Sequence[Job], at_once: int | None
) -> Generator[Outcome, None, None]:
    orders = [(job.task, partial(_work, job)) for job in jobs]
    solutions = any(isinstance(job.agent, Reference) for job in jobs)
    with closing(run_on_cluster(stage, address, orders, at_once, solutions=solutions)) as results:
        for position, done in results:
            yield keep_files(jobs[position].folder, done)


def _work(job: Job, stage: Soundstage, task: Task) -> Done:
    return attempt_job(stage, replace(job, task=task))
