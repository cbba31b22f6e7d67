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
    families: Sequence[str] = (),
    levels: Sequence[str] = (),
    limit: int | None = None,
) -> list[Task]:
    """A task must match one of the patterns, use one of the services, and be of the split, a family and a level."""
    tasks = stage.tasks(suite)
    stage._check_services(services)
    for pattern in patterns:
        if not any(_matches(task, pattern) for task in tasks):
            raise BadInput.unknown("task", pattern, (task.name for task in tasks))
    labels = {"split": [split] if split else [], "family": families, "level": levels}
    for key, wanted in labels.items():
        _check_labels(tasks, key, wanted)
    chosen = [
        task
        for task in tasks
        if (not patterns or any(_matches(task, pattern) for pattern in patterns))
        and (not services or not set(services).isdisjoint(task.services))
        and all(not wanted or label(task, key) in wanted for key, wanted in labels.items())
    ]
    if not chosen:
        raise BadInput("no task passes all of the filters" if tasks else "the suite has no task")
    return chosen[:limit]


def label(task: Task, key: str) -> str | None:
    """What its metadata has under that key, as text."""
    value = task.metadata.get(key)
    return None if value is None else str(value)


def _check_labels(tasks: Sequence[Task], key: str, wanted: Sequence[str]) -> None:
    known = {found for task in tasks if (found := label(task, key)) is not None}
    for name in wanted:
        if name not in known:
            raise BadInput(unknown_name(key, name, known) if known else f"no task here has a `metadata.{key}`")


def _matches(task: Task, pattern: str) -> bool:
    """The suite's name may be left out."""
    return any(name == pattern or fnmatchcase(name, pattern) for name in (task.name, task.name.rpartition(":")[2]))
