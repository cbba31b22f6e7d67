"""Endpoints for runs: starting, diffing and grading them."""

import asyncio
import re
import uuid
from collections.abc import Sequence
from typing import Any

from pydantic_core import to_json

from soundstage_proxy.control.caller import key_name, own_environment, own_record
from soundstage_proxy.control.messages.runs import (
    MAX_ANSWER,
    AddSecrets,
    DiffRun,
    EndRun,
    EvaluateRun,
    RunDiff,
    RunList,
    RunRef,
    RunResult,
    RunsQuery,
    RunStarted,
    RunSummary,
    SecretsAdded,
    StartRun,
)
from soundstage_proxy.control.suites import chosen_task
from soundstage_proxy.state import Platform
from soundstage_replicas.errors import BadInput, NotFound
from soundstage_replicas.grading.files import with_files
from soundstage_replicas.grading.grade import find_gaps, grade
from soundstage_replicas.grading.rules import Rubric, bind
from soundstage_replicas.grading.verdict import Gap, Verdict
from soundstage_replicas.services import SCHEMAS, schemas_of
from soundstage_replicas.store.diff import Change, Diff, fold
from soundstage_replicas.store.records import EnvironmentRecord, RunRecord
from soundstage_replicas.store.step import Effect
from soundstage_replicas.tasks.model import Task, event_names, prompt_of, spec_of
from soundstage_replicas.tasks.people import moments
from soundstage_replicas.tasks.variants import filled, variant
from soundstage_replicas.wire.http import Json
from soundstage_replicas.wire.secret_shapes import REDACTED, redacted_command

MIN_SECRET_LENGTH = 6  # a shorter stand-in, such as `x`, would match ordinary text

_PROXY_CREDENTIALS = re.compile(rf"//[0-9a-f]{{32}}:(?:[0-9a-f]{{32}}|{REDACTED})@")
_SNAPSHOT = re.compile(r"(?:before|after)_(\d{1,15})")
_RUN_ID_START = re.compile(r"[0-9a-f]{4}[0-9a-f-]{0,32}")


async def start_run(platform: Platform, ask: StartRun) -> RunStarted:
    """Start a run at the environment's next step."""
    environment = await own_record(platform, ask.env_id)
    task_id, document = await chosen_task(platform, ask.test_id, None)
    task = _as_given(document, environment) if document else environment.task
    if ask.expected_output is not None:
        rubric_for(ask.expected_output, environment)
    run = RunRecord(
        id=str(uuid.uuid4()),
        owner=environment.owner,
        environment_id=environment.id,
        after_step=await platform.store.journal.length(environment.id),
        task_id=task_id or environment.task_id,
        prompt=prompt_of(task),
        spec=ask.expected_output or (spec_of(task) if task else None),
    )
    await platform.store.records.put(run)
    return RunStarted(run_id=run.id, before_snapshot=f"before_{run.after_step}", wants_answer=run.wants_answer)


async def end_run(platform: Platform, ask: EndRun) -> RunSummary:
    """Close a run, so that later steps are no part of it."""
    run = await find_run(platform, ask.run_id)
    run.last_step = await last_step(platform, run)
    run.exit_code, run.sealed = ask.exit_code, ask.sealed
    _note_answer(platform, run, ask.answer)
    run.command = ask.command and [_without_credentials(platform, run, word) for word in redacted_command(ask.command)]
    await platform.store.records.put(run)
    return RunSummary(**_summary(run))


async def add_secrets(platform: Platform, ask: AddSecrets) -> SecretsAdded:
    """Have secrets struck from the agent's requests before a replica sees them.

    What the templates, the task or the run's spec hold is no secret, and striking it could change a verdict.
    """
    record = (await own_environment(platform, ask.env_id)).record
    spec = (await find_run(platform, ask.run_id)).spec if ask.run_id else None
    world = [to_json([record.task, spec]), *map(platform.store.contents.get, record.digests.values())]
    struck = await asyncio.to_thread(lambda: [it for it in ask.secrets if not any(map(it.find, world))])
    platform.store.environments.add_secrets(record.id, struck)
    return SecretsAdded(struck=struck)


async def diff_run(platform: Platform, ask: DiffRun) -> RunDiff:
    """The net change of a run, or of an environment since a snapshot name that startRun or diffRun gave."""
    if ask.run_id and not (ask.env_id or ask.before_suffix):
        run = await find_run(platform, ask.run_id)
    elif ask.env_id and ask.before_suffix and not ask.run_id:
        run = await _since_snapshot(platform, ask.env_id, ask.before_suffix)
    else:
        raise BadInput("provide exactly one of runId or (envId and beforeSuffix)")
    last = await last_step(platform, run)
    changes, _ = await _outcome(platform, run, last)
    return RunDiff(before_snapshot=f"before_{run.after_step}", after_snapshot=f"after_{last}", diff=Diff.of(changes))


async def evaluate_run(platform: Platform, ask: EvaluateRun) -> RunResult:
    """Grade a run against the given spec, or else the one that it started with."""
    run = await find_run(platform, ask.run_id)
    environment = await platform.store.environments.record(run.environment_id)
    _, task = await chosen_task(platform, ask.test_id, ask.task)
    spec = spec_of(_as_given(task, environment)) if task else run.spec
    spec = spec if ask.expected_output is None else ask.expected_output
    if spec is None:
        raise BadInput("this run has no task or spec: give expectedOutput")
    rubric = rubric_for(spec, environment)
    _note_answer(platform, run, ask.answer)
    run.graded_step = await last_step(platform, run)
    effects = await platform.store.journal.effects(environment.id, run.after_step, run.graded_step)
    changes, verdict = grade_steps(platform, run, environment, rubric, effects)
    if ask.answer is not None and (said := ask.answer[-MAX_ANSWER:]) != run.answer:
        # Otherwise an agent could hide a banned word from the grader, by also sending it as a token.
        _, as_said = grade_steps(platform, run.model_copy(update={"answer": said}), environment, rubric, effects)
        if as_said.score.passed < verdict.score.passed:
            run.answer, verdict = said, as_said
    run.graded_spec, run.verdict = spec, verdict.model_dump(mode="json")
    await platform.store.records.put(run)
    return _result(run, environment, changes, verdict.gaps)


async def get_result(platform: Platform, ask: RunRef) -> RunResult:
    """Read a run with its latest verdict. The start of its id is enough, and `last` is the newest."""
    run = await find_run(platform, ask.run_id)
    environment = await platform.store.environments.record(run.environment_id)
    return _result(run, environment, *await _outcome(platform, run, _shown_step(run)))


async def get_run(platform: Platform, ask: RunRef) -> RunSummary:
    """Read a run without its diff."""
    return RunSummary(**_summary(await find_run(platform, ask.run_id)))


async def list_runs(platform: Platform, ask: RunsQuery) -> RunList:
    """List runs, newest first."""
    runs = await platform.store.records.newest(RunRecord, ask.limit, owner=key_name())
    return RunList(runs=[RunSummary(**_summary(await _settled(platform, run))) for run in runs])


async def find_run(platform: Platform, run_id: str) -> RunRecord:
    owner = key_name()
    if run_id == "last":
        found = await platform.store.records.newest(RunRecord, 1, owner=owner)
    elif _RUN_ID_START.fullmatch(run_id):
        found = await platform.store.records.newest(RunRecord, 2, prefix=run_id, owner=owner)
    else:
        raise BadInput("invalid run id")
    if not found:
        raise NotFound("run not found")
    if len(found) > 1:
        raise BadInput(f"several runs start with {run_id}; give more of the id")
    return await _settled(platform, found[0])


async def _settled(platform: Platform, run: RunRecord) -> RunRecord:
    """A run ends with its environment at the latest."""
    if run.last_step is None and not (await platform.store.environments.record(run.environment_id)).is_open:
        run.last_step = await last_step(platform, run)
    return run


def _without_credentials(platform: Platform, run: RunRecord, text: str) -> str:
    """A command line or its output often holds the token that it sent."""
    for credential in sorted(platform.store.environments.credentials_seen(run.environment_id), key=len, reverse=True):
        if len(credential) >= MIN_SECRET_LENGTH:
            text = text.replace(credential, REDACTED)
    return _PROXY_CREDENTIALS.sub(f"//{REDACTED}@", text)


async def _since_snapshot(platform: Platform, env_id: str, snapshot: str) -> RunRecord:
    environment = await own_record(platform, env_id)
    parts = _SNAPSHOT.fullmatch(snapshot)
    if parts is None:
        raise NotFound("snapshot not found")
    return RunRecord(id=snapshot, environment_id=environment.id, after_step=int(parts[1]))


async def last_step(platform: Platform, run: RunRecord) -> int:
    return await platform.store.journal.length(run.environment_id) if run.last_step is None else run.last_step


async def _outcome(platform: Platform, run: RunRecord, last: int | None) -> tuple[list[Change], list[Gap]]:
    effects = await platform.store.journal.effects(run.environment_id, run.after_step, last)
    return fold(effects, SCHEMAS), find_gaps(effects)


def rubric_for(spec: object, environment: EnvironmentRecord) -> Rubric:
    return bind(spec, schemas_of(environment.digests), event_names(environment.task))


def grade_steps(
    platform: Platform, run: RunRecord, environment: EnvironmentRecord, rubric: Rubric, effects: Sequence[Effect]
) -> tuple[list[Change], Verdict]:
    """The net change of some steps, and their verdict with the run's answer."""
    changes = with_files(fold(effects, SCHEMAS), SCHEMAS, platform.store.contents)
    return changes, grade(rubric, changes, find_gaps(effects), run.answer or "", moments(effects, environment.given))


def _as_given(task: Json, environment: EnvironmentRecord) -> Json:
    """A task as it would be in an environment that was not made for it, or for an earlier draft of it."""
    chosen = variant(task, environment.seed)
    for call in Task.parse(chosen).given:
        if not environment.task or (call.name and call.name not in environment.given):
            raise BadInput("this environment was not made with the task's `given` calls")
    return filled(chosen, environment.given)


def _note_answer(platform: Platform, run: RunRecord, answer: str | None) -> None:
    if answer is not None:
        run.answer = _without_credentials(platform, run, answer[-MAX_ANSWER:])


def _shown_step(run: RunRecord) -> int | None:
    """A verdict is shown with the steps that it was given on, even if the run has gone on since."""
    return run.graded_step if run.verdict else run.last_step


def _summary(run: RunRecord) -> dict[str, Any]:
    if run.verdict:
        status = "passed" if run.verdict["passed"] else "failed"
    else:
        status = "running" if run.last_step is None else "ended"
    command = run.command and redacted_command(run.command)  # release 0.1 stored it with its keys
    shown = {"run_id": run.id, "status": status, "last_step": _shown_step(run), "command": command}
    return {**dict(run), **(run.verdict or {}), **shown}


def _result(run: RunRecord, environment: EnvironmentRecord, changes: list[Change], gaps: list[Gap]) -> RunResult:
    diff = None if _shown_step(run) is None else Diff.of(changes)
    setting = {"templates": environment.names, "user": environment.user, "given": (environment.task or {}).get("given")}
    return RunResult(
        **{
            **_summary(run),
            "setting": {key: it for key, it in setting.items() if it},
            "gaps": gaps,
            "diff": diff,
            "changes": changes,
        }
    )
