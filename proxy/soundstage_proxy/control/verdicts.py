"""Giving a run its verdict, or finding that it can have none. This is the one place where that is done."""

import hashlib
import logging
import shutil
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Self, TypeVar

from soundstage_proxy.control.answers import settle_answer
from soundstage_proxy.control.messages.runs import EvaluateRun
from soundstage_proxy.control.state import Platform
from soundstage_proxy.network import descriptors
from soundstage_replicas.errors import BadInput, StorageFailed
from soundstage_replicas.grading.budget import within_budget
from soundstage_replicas.grading.conduct.leaks import check_audiences
from soundstage_replicas.grading.endings import UNSCORED, after_ending
from soundstage_replicas.grading.grade import Evidence, grade
from soundstage_replicas.grading.judging import Judging
from soundstage_replicas.grading.rules import Rubric, bind
from soundstage_replicas.grading.seen import described, needs_describing
from soundstage_replicas.grading.verdict import CodeCheck, JudgeAnswer, Question, Verdict
from soundstage_replicas.grading.world import World
from soundstage_replicas.long_work import TakesLong, briefly, in_proportion, on_thread
from soundstage_replicas.store.diff import Change
from soundstage_replicas.store.records import EnvironmentRecord, RunRecord, TaskRecord
from soundstage_replicas.store.step import Effect
from soundstage_replicas.store.templates import Template
from soundstage_replicas.store.usage import ReportedUsage
from soundstage_replicas.tasks.asker import ASKER
from soundstage_replicas.tasks.model import event_names
from soundstage_replicas.tasks.people import moments
from soundstage_replicas.tasks.validation import check_requests
from soundstage_replicas.wire.http import Json

logger = logging.getLogger(__name__)

# An agent that holds this much of a full disk has filled it.
GREEDY_BYTES, GREEDY_SHARE = 10**9, 0.25
UNSENT = "the task's trigger was held back, and not all of it has been sent"
MAX_BRIEF_ROWS, MAX_BRIEF_ANSWER = 200, 20_000  # a larger grade goes straight to a thread
RESTARTED = "the server restarted during the run"

Result = TypeVar("Result")


def rubric_for(platform: Platform, spec: object, environment: EnvironmentRecord) -> Rubric:
    schemas = {name: platform.store.registry.schemas[name] for name in environment.digests}
    rubric = bind(spec, schemas, event_names(environment.task))
    if rubric.spec.requests:
        check_requests(rubric.spec, {name: platform.store.registry.needed(name) for name in schemas})
    if rubric.spec.secrets:
        templates = platform.store.environments.pinned_templates(environment)
        check_audiences(rubric.spec.secrets, _world(platform, environment, templates, []))
    return rubric


def _world(
    platform: Platform,
    environment: EnvironmentRecord,
    templates: dict[str, Template],
    effects: Sequence[Effect],
    after_step: int = 0,
) -> World:
    return World(templates, environment.users, platform.store.contents, effects, environment.start, after_step)


async def last_step(platform: Platform, run: RunRecord) -> int:
    return await platform.store.journal.known_length(run.environment_id) if run.last_step is None else run.last_step


def count_requests(steps: Sequence[Effect]) -> int:
    """The agent's own. A question to its user is none."""
    return sum(it.origin == "agent" and it.service != ASKER for it in steps)


@dataclass
class Scene:
    """A run's steps, in the world that they were taken in."""

    platform: Platform
    run: RunRecord
    environment: EnvironmentRecord
    earlier: Sequence[Effect]  # the environment's steps before the run
    steps: Sequence[Effect]

    @cached_property
    def templates(self) -> dict[str, Template]:
        return self.platform.store.environments.pinned_templates(self.environment)

    def evidence(self, steps: Sequence[Effect], answer: str | None) -> Evidence:
        return Evidence(
            steps,
            _world(self.platform, self.environment, self.templates, [*self.earlier, *steps], self.run.after_step),
            answer or "",
            self.run.prompt or "",
            moments(steps, self.environment.given),
        )

    async def briefly_or_on_thread(self, work: Callable[[], Result]) -> Result:
        rows = sum(len(it.statements) for it in (*self.earlier, *self.steps))
        if rows <= MAX_BRIEF_ROWS and len(self.run.answer or "") <= MAX_BRIEF_ANSWER:
            with suppress(TakesLong):
                return briefly(work)
        # A connection serves one thread at a time, and one that is in a transaction is not parked.
        shared, self.templates = self.templates, {name: replace(it) for name, it in self.templates.items()}
        with ExitStack() as transactions:
            transactions.callback(setattr, self, "templates", shared)
            for template in self.templates.values():
                transactions.enter_context(template.db.transaction())
            return await on_thread(work)


async def for_diff(platform: Platform, run: RunRecord, steps: Sequence[Effect], changes: list[Change]) -> list[Change]:
    """A run's changes, with the derived columns that a diff shows."""
    if not any(needs_describing(it, platform.store.registry.schemas) for it in changes):
        return changes
    environment = await platform.store.environments.record(run.environment_id)
    earlier = await platform.store.journal.effects(environment.id, 0, run.after_step) if run.after_step else []
    scene = Scene(platform, run, environment, earlier, steps)

    def describe() -> list[Change]:
        world = scene.evidence(steps, None).world
        return [described(it, world) for it in changes]

    return await scene.briefly_or_on_thread(describe)


@dataclass
class Grader(Scene):
    """Grades a run's steps and answer, or others in their place, by one spec."""

    rubric: Rubric

    @classmethod
    async def of(cls, platform: Platform, run: RunRecord, spec: Json, last: int | None) -> Self:
        environment, journal = await platform.store.environments.record(run.environment_id), platform.store.journal
        rubric = rubric_for(platform, spec, environment)
        await journal.check_reaches(environment.id, max(run.after_step, last or 0))
        earlier = await journal.effects(environment.id, 0, run.after_step) if run.after_step else []
        steps = await (journal.steps if rubric.spec.requests else journal.effects)(environment.id, run.after_step, last)
        return cls(platform, run, environment, earlier, steps, rubric)

    def graded(self, spec: Json, sent: EvaluateRun | None) -> tuple[Evidence, Verdict]:
        self.settle_answer(spec)
        evidence = self.evidence(self.steps, self.run.answer)
        evidence.code_checks = _code_checks(self.run, self.rubric, sent)
        evidence.judging = _judging(self.run, sent)
        return evidence, grade(self.rubric, evidence)

    def settle_answer(self, spec: Json) -> None:
        def holds(answer: str) -> bool:
            checks = grade(self.rubric, self.evidence(self.steps, answer)).checks
            return bool(checks) and checks[len(self.rubric.rules)].held

        settle_answer(self.platform, self.run, spec, holds)


@dataclass
class Outcome:
    evidence: Evidence | None = None  # None if the run is unscored
    questions: list[Question] = field(default_factory=list)  # if there are any, it has no verdict yet


async def give_verdict(platform: Platform, run: RunRecord, spec: Json, sent: EvaluateRun | None = None) -> Outcome:
    """Changes the record, and does not store it. `sent` has what only the client can find out."""
    await platform.store.journal.check_reaches(run.environment_id, run.graded_step or 0)
    is_regrade = bool(sent and run.verdict)
    run.graded_spec, run.graded_step, run.verdict = spec, await last_step(platform, run), None
    run.judge_failure = sent.judge.failure if sent and sent.judge else None
    grader = await Grader.of(platform, run, spec, run.graded_step)
    if run.ending in UNSCORED or run.judge_failure:
        return Outcome()
    try:
        evidence, verdict = await grader.briefly_or_on_thread(partial(grader.graded, spec, sent))
    except BadInput:
        raise
    except StorageFailed as error:
        if is_regrade:  # the stored verdict was given on whole files, and stays
            raise
        leave_unscored(run, str(error))
        return Outcome()
    except Exception as error:
        logger.exception("Could not grade run %s", run.id)
        leave_unscored(run, f"the grader crashed with {type(error).__name__}")
        return Outcome()
    if sent and sent.judge and evidence.judging.pending:
        return Outcome(evidence, list(evidence.judging.pending.values()))
    if not verdict.passed and not run.ended_at and grader.environment.is_open and was_restarted(platform, run):
        leave_unscored(run, RESTARTED)
        return Outcome()
    makes_a_difference = run.ending == "timed_out" or any(it.destroys for it in verdict.collateral)
    is_its_task = makes_a_difference and await _is_agent_diffs(platform, run.task_id)
    if is_its_task or grader.environment.by_agent_diff:
        verdict = verdict.as_agent_diffs()
    if grader.environment.calls_sent < len(grader.environment.held_calls):
        verdict = verdict._failed_for(UNSENT)
    if budget := grader.rubric.spec.budget:
        verdict = within_budget(verdict, budget, count_requests(grader.steps), run.usage or ReportedUsage())
    dump = partial(after_ending(verdict, run.ending, is_agent_diffs=is_its_task).model_dump, mode="json")
    run.verdict = await in_proportion(dump, is_long=len(verdict.collateral) > MAX_BRIEF_ROWS)
    return Outcome(evidence)


async def renew_verdict(platform: Platform, run: RunRecord) -> None:
    """One that was given halfway no longer holds. What needs the client waits until it grades the run again."""
    if run.graded_spec is None or run.judge_failure:
        return
    if run.graded_spec.get("check") and run.code_checked != _checked_state(
        run, run.graded_spec["check"], run.last_step
    ):
        run.verdict = run.graded_step = None
    else:
        await give_verdict(platform, run, run.graded_spec)


def _judging(run: RunRecord, sent: EvaluateRun | None) -> Judging:
    if sent and sent.judge:
        kept = run.judge_answers if sent.judge.model == run.judge else {}
        # An answer that is stored stands, so that grading again gives the same verdict.
        run.judge, run.judge_answers = sent.judge.model, sent.judge.model_dump()["answers"] | kept
    return stored_judging(run)


def stored_judging(run: RunRecord) -> Judging:
    return Judging(run.judge, {key: JudgeAnswer(**it) for key, it in run.judge_answers.items()})


def _code_checks(run: RunRecord, rubric: Rubric, sent: EvaluateRun | None) -> list[CodeCheck]:
    if rubric.spec.check is None:
        return []
    state = _checked_state(run, rubric.spec.check, run.graded_step)
    if sent and sent.code_checks:
        run.code_checks, run.code_checked = [it.model_dump() for it in sent.code_checks], state
    if run.code_checked != state:
        raise BadInput(
            f"this spec has `check: {rubric.spec.check}`, and a server runs no code; grade the run with the Python SDK "
            "or the CLI, and give them its task or its spec"
        )
    return [CodeCheck(**it) for it in run.code_checks]


def _checked_state(run: RunRecord, check: str, step: int | None) -> str:
    return hashlib.sha256(ascii([check, step, run.answer or ""]).encode()).hexdigest()


async def heed_incidents(platform: Platform, run: RunRecord) -> None:
    """Leave a run unscored if one of its requests was refused through no fault of the agent's."""
    for incident in *await platform.store.environments.incidents(run.environment_id), *descriptors.shortages:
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
    held = run.disk_bytes + (await platform.store.journal.footprint(run.environment_id)).total
    return held >= min(GREEDY_BYTES, GREEDY_SHARE * shutil.disk_usage(platform.store.home).total)


async def _is_agent_diffs(platform: Platform, task_id: str | None) -> bool:
    """Only its tasks are stored without a folder."""
    task = await platform.store.records.get(TaskRecord, task_id) if task_id else None
    return task is not None and task.folder is None
