"""What the frameworks that evaluate a whole suite share."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from soundstage.bench.selection import select
from soundstage.client.tasks import Task
from soundstage.episodes.result import Rollout
from soundstage.stage import Soundstage
from soundstage_replicas.errors import BadInput
from soundstage_replicas.store.home import default_home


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
    return select(stage, suite, services=services, split=split, limit=limit)


def metadata(rollout: Rollout) -> dict[str, Any]:
    verdict = rollout.verdict.model_dump(mode="json") if rollout.verdict else {}
    return {"run_id": rollout.run_id, "ending": rollout.ending, "cause": rollout.error, **verdict}
