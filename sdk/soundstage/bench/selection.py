"""Choosing some of a suite's tasks."""

import os
from collections.abc import Sequence
from fnmatch import fnmatchcase

from soundstage.client.connection import Connection
from soundstage.client.tasks import Task
from soundstage_replicas.errors import BadInput, unknown_name


def select(
    stage: Connection,
    suite: str | os.PathLike[str],
    *,
    patterns: Sequence[str] = (),
    services: Sequence[str] = (),
    split: str | None = None,
    limit: int | None = None,
) -> list[Task]:
    """A task must match one of the patterns, use one of the services, and be in the split."""
    tasks = stage.tasks(suite)
    stage._check_services(services)
    for pattern in patterns:
        if not any(_matches(task, pattern) for task in tasks):
            raise BadInput.unknown("task", pattern, (task.name for task in tasks))
    splits = {str(task.metadata["split"]) for task in tasks if "split" in task.metadata}
    if split and split not in splits:
        raise BadInput(unknown_name("split", split, splits) if splits else "no task here has a `metadata.split`")
    chosen = [
        task
        for task in tasks
        if (not patterns or any(_matches(task, pattern) for pattern in patterns))
        and (not services or not set(services).isdisjoint(task.services))
        and (not split or str(task.metadata.get("split")) == split)
    ]
    if not chosen:
        raise BadInput("no task passes all of the filters" if tasks else "the suite has no task")
    return chosen[:limit]


def _matches(task: Task, pattern: str) -> bool:
    """The suite's name may be left out."""
    return any(name == pattern or fnmatchcase(name, pattern) for name in (task.name, task.name.rpartition(":")[2]))
