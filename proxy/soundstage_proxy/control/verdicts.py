"""Giving a run its verdict, or finding that it can have none. This is the one place where that is done."""

import logging
import shutil
from collections.abc import Sequence

from soundstage_proxy.control.answers import settle_answer
from soundstage_proxy.control.state import Platform
from soundstage_replicas.errors import BadInput, StorageFailed
from soundstage_replicas.grading.endings import UNSCORED, after_ending
from soundstage_replicas.grading.files import with_files
from soundstage_replicas.grading.grade import find_gaps, grade
from soundstage_replicas.grading.rules import Rubric, bind
from soundstage_replicas.grading.verdict import Verdict
from soundstage_replicas.store.diff import Change, fold
from soundstage_replicas.store.records import EnvironmentRecord, RunRecord, TaskRecord
from soundstage_replicas.store.step import Effect
from soundstage_replicas.tasks.model import event_names
from soundstage_replicas.tasks.people import moments
from soundstage_replicas.wire.http import Json

logger = logging.getLogger(__name__)

# An agent that holds this much of a full disk has filled it.
GREEDY_BYTES, GREEDY_SHARE = 10**9, 0.25
RESTARTED = "the server restarted during the run"


def rubric_for(platform: Platform, spec: object, environment: EnvironmentRecord) -> Rubric:
    schemas = {name: platform.store.registry.schemas[name] for name in environment.digests}
    return bind(spec, schemas, event_names(environment.task))


async def last_step(platform: Platform, run: RunRecord) -> int:
    return await platform.store.journal.length(run.environment_id) if run.last_step is None else run.last_step


def grade_steps(
    platform: Platform, answer: str | None, environment: EnvironmentRecord, rubric: Rubric, effects: Sequence[Effect]
) -> tuple[list[Change], Verdict]:
    """The net change of some steps, and their verdict with an answer, however the run ended."""
    changes = with_files(fold(effects, rubric.schemas), rubric.schemas, platform.store.contents)
    return changes, grade(rubric, changes, find_gaps(effects), answer or "", moments(effects, environment.given))


async def give_verdict(platform: Platform, run: RunRecord, spec: Json) -> list[Change] | None:
    """Changes the record, and does not store it. Gives the run's changes, or None if it is unscored."""
    environment = await platform.store.environments.record(run.environment_id)
    rubric = rubric_for(platform, spec, environment)
    run.graded_spec, run.graded_step, run.verdict = spec, await last_step(platform, run), None
    if run.ending in UNSCORED:
        return None
    effects = await platform.store.journal.effects(environment.id, run.after_step, run.graded_step)
    try:
        check_answer(platform, run, environment, spec, effects)
        changes, verdict = grade_steps(platform, run.answer, environment, rubric, effects)
    except BadInput:
        raise
    except StorageFailed as error:
        leave_unscored(run, str(error))
        return None
    except Exception as error:
        logger.exception("Could not grade run %s", run.id)
        leave_unscored(run, f"the grader crashed with {type(error).__name__}")
        return None
    if not verdict.passed and not run.ended_at and environment.is_open and was_restarted(platform, run):
        leave_unscored(run, RESTARTED)
        return None
    verdict = after_ending(verdict, run.ending, is_agent_diffs=await _is_agent_diffs(platform, run))
    run.verdict = verdict.model_dump(mode="json")
    return changes


def check_answer(
    platform: Platform, run: RunRecord, environment: EnvironmentRecord, spec: Json, effects: Sequence[Effect]
) -> None:
    def holds(answer: str) -> bool:
        checks = grade_steps(platform, answer, environment, rubric_for(platform, spec, environment), effects)[1].checks
        return bool(checks) and checks[-1].held

    settle_answer(platform, run, spec, holds)


async def heed_incidents(platform: Platform, run: RunRecord) -> None:
    """Leave a run unscored if one of its requests was refused through no fault of the agent's."""
    for incident in await platform.store.environments.incidents(run.environment_id):
        if incident.last_at >= run.created_at and (run.ended_at is None or incident.first_at <= run.ended_at):
            leave_unscored(run, incident.cause)
    is_full = run.ending == "platform_error" and (run.cause or "").startswith("cannot write")
    if is_full and await _has_filled_the_disk(platform, run):
        run.ending, run.cause = "crashed", "it filled the disk"


def was_restarted(platform: Platform, run: RunRecord) -> bool:
    """The requests that came while the server was down have left no trace."""
    return not platform.is_embedded and run.server_id not in (None, platform.id)


def leave_unscored(run: RunRecord, cause: str) -> None:
    run.ending, run.cause, run.verdict = "platform_error", cause, None


async def _has_filled_the_disk(platform: Platform, run: RunRecord) -> bool:
    held = run.disk_bytes + await platform.store.journal.bytes_sent(run.environment_id)
    return held >= min(GREEDY_BYTES, GREEDY_SHARE * shutil.disk_usage(platform.store.home).total)


async def _is_agent_diffs(platform: Platform, run: RunRecord) -> bool:
    """Only its tasks are stored without a folder."""
    if run.ending != "timed_out" or not run.task_id:
        return False
    task = await platform.store.records.get(TaskRecord, run.task_id)
    return task is not None and task.folder is None
