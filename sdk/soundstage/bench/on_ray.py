"""Running jobs on a Ray cluster."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial

from soundstage.bench.agents import Reference
from soundstage.bench.jobs import Done, Job, do_job, keep_files
from soundstage.bench.outcomes import Outcome
from soundstage.client.connection import Connection
from soundstage.client.tasks import Task
from soundstage.cluster.driver import run_on_cluster


def run_on_ray(
    stage: Connection, address: str, jobs: Sequence[Job], at_once: int | None
) -> Generator[Outcome, None, None]:
    orders = [(job.task, partial(_work, job)) for job in jobs]
    solutions = any(isinstance(job.agent, Reference) for job in jobs)
    with closing(run_on_cluster(stage, address, orders, at_once, solutions=solutions)) as results:
        for position, done in results:
            yield keep_files(jobs[position].folder, done)


def _work(job: Job, stage: Connection, task: Task) -> Done:
    return do_job(stage, replace(job, task=task))
