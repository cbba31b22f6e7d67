"""Endpoints for runs: starting, diffing and grading them."""

import asyncio
import re
import uuid
from collections.abc import Sequence
from functools import partial
from typing import Any

from pydantic_core import to_json

from soundstage_proxy.control import verdicts
from soundstage_proxy.control.answers import note_answer, without_credentials
from soundstage_proxy.control.caller import key_name, own_environment, own_record
from soundstage_proxy.control.fidelity import departures
from soundstage_proxy.control.messages.runs import (
    AddSecrets,
    DiffRun,
    EndRun,
    EvaluateRun,
    NoteRun,
    RunDiff,
    RunList,
    RunRef,
    RunResult,
    RunsQuery,
    RunStarted,
    RunSummary,
    SecretsAdded,
    StartRun,
    Transcript,
)
from soundstage_proxy.control.state import Platform
from soundstage_proxy.control.suites import chosen_task
from soundstage_proxy.control.verdicts import MAX_BRIEF_ROWS, last_step, rubric_for
from soundstage_replicas.errors import BadInput, NotFound
from soundstage_replicas.grading.endings import UNSCORED, ending_of
from soundstage_replicas.long_work import in_proportion
from soundstage_replicas.runs.refused_hosts import note_refusal
from soundstage_replicas.store.diff import Change, Diff, fold
from soundstage_replicas.store.records import EnvironmentRecord, RunRecord, TaskRecord, TranscriptRecord, wall_time
from soundstage_replicas.store.step import Effect
from soundstage_replicas.tasks import built_in
from soundstage_replicas.tasks.model import TaskDocument, prompt_of, spec_of
from soundstage_replicas.tasks.variants import filled, variant
from soundstage_replicas.wire.fingerprints import Fingerprint
from soundstage_replicas.wire.http import Json
from soundstage_replicas.wire.secret_shapes import redacted_command

MAX_CAUSE = 4000  # characters, from its end

_SNAPSHOT = re.compile(r"(?:before|after)_(\d{1,15})")
_RUN_ID_START = re.compile(r"[0-9a-f]{4}[0-9a-f-]{0,32}")


async def start_run(platform: Platform, args: StartRun) -> RunStarted:
    """Start a run at the environment's next step."""
    environment = await own_record(platform, args.env_id)
    task_id, document = await chosen_task(platform, args.test_id, None)
    task = _as_given(document, environment) if document else environment.task
    if args.expected_output is not None:
        rubric_for(platform, args.expected_output, environment)
    elif task and task.get("secrets"):  # only a world shows whether their audiences exist
        rubric_for(platform, spec_of(task), environment)
    task_id = task_id or environment.task_id
    stored = await platform.store.records.get(TaskRecord, task_id) if task_id and not args.task_name else None
    run = RunRecord(
        id=str(uuid.uuid4()),
        owner=environment.owner,
        environment_id=environment.id,
        after_step=await platform.store.journal.length(environment.id),
        task_id=task_id,
        task_name=args.task_name or (stored.name if stored else None),
        task_title=task.get("title") if task else None,
        prompt=prompt_of(task),
        spec=args.expected_output or (spec_of(task) if task else None),
        server_id=None if platform.is_embedded else platform.id,
    )
    await platform.store.records.put(run)
    return RunStarted(run_id=run.id, before_snapshot=f"before_{run.after_step}")


async def note_run(platform: Platform, args: NoteRun) -> RunSummary:
    """Record what has come of a command, such as its answer, without ending the run."""
    run = await find_run(platform, args.run_id)
    await _note(platform, run, args)
    await platform.store.records.put(run)
    return RunSummary(**_summary(run))


async def end_run(platform: Platform, args: EndRun) -> RunSummary:
    """Close a run, so that later steps are no part of it, and record how it ended. That bears on its verdict."""
    run = await stored_run(platform, args.run_id)
    run.last_step = await last_step(platform, run)
    await _note(platform, run, args)
    if args.command:
        run.command = [without_credentials(platform, run, word) for word in redacted_command(args.command)]
    if not run.ended_at:
        await _record_ending(platform, run, args)
    await verdicts.renew_verdict(platform, run)
    said = TranscriptRecord(
        id=run.id, owner=run.owner, messages=args.transcript or [], tools=args.tools, result_steps=args.result_steps
    )
    await platform.store.records.put(run, *[said] if said.messages else [])
    return RunSummary(**_summary(run))


async def _note(platform: Platform, run: RunRecord, args: NoteRun) -> None:
    if args.sealed is not None:
        run.sealed = args.sealed and run.sealed is not False
    run.usage = args.usage or run.usage
    run.disk_bytes = max(run.disk_bytes, args.disk_bytes)
    if args.fault and not run.ended_at:
        await platform.store.environments.note_incident(run.environment_id, args.fault[:MAX_CAUSE])
    if args.refused_host:
        await note_refusal(platform.store, run.environment_id, args.refused_host)
    if args.answer is not None:
        note_answer(platform, run, args.answer)
    if run.spec and run.redacted_for == []:  # now, while what was said is at hand
        (await verdicts.Grader.of(platform, run, run.spec, run.last_step)).settle_answer(run.spec)


async def _record_ending(platform: Platform, run: RunRecord, args: EndRun) -> None:
    run.ended_at, run.exit_code, run.ending = wall_time(), args.exit_code, args.ending or ending_of(args.exit_code)
    cause = args.cause or (f"the command exited with {args.exit_code}" if args.exit_code else UNSCORED.get(run.ending))
    run.cause = cause and without_credentials(platform, run, cause)[-MAX_CAUSE:]
    await verdicts.heed_incidents(platform, run)
    if verdicts.was_restarted(platform, run) and run.ending not in UNSCORED:
        verdicts.leave_unscored(run, verdicts.RESTARTED)


async def add_secrets(platform: Platform, args: AddSecrets) -> SecretsAdded:
    """Have secrets struck from the agent's requests before a replica sees them.

    What the templates, the task or the run's spec hold is no secret, and striking it could change a verdict.
    """
    record = (await own_environment(platform, args.env_id)).record
    spec = (await find_run(platform, args.run_id)).spec if args.run_id else None
    task, templates = to_json([record.task, spec]), platform.store.templates

    def is_secret(it: Fingerprint) -> bool:
        return not it.find(task) and not any(templates.holds(seed, it) for seed in record.digests.values())

    struck = await asyncio.to_thread(lambda: list(filter(is_secret, args.secrets)))
    platform.store.environments.add_secrets(record.id, struck)
    return SecretsAdded(struck=struck)


async def diff_run(platform: Platform, args: DiffRun) -> RunDiff:
    """The net change of a run, or of an environment since a snapshot name that startRun or diffRun gave."""
    if args.run_id and not (args.env_id or args.before_suffix):
        run = await find_run(platform, args.run_id)
    elif args.env_id and args.before_suffix and not args.run_id:
        run = await _since_snapshot(platform, args.env_id, args.before_suffix)
    else:
        raise BadInput("provide exactly one of runId or (envId and beforeSuffix)")
    last = await last_step(platform, run)
    steps = await _effects(platform, run, last)
    changes = await verdicts.for_diff(platform, run, steps, await _folded(platform, steps))
    diff = await in_proportion(partial(Diff.of, changes), is_long=len(changes) > MAX_BRIEF_ROWS)
    return RunDiff(before_snapshot=f"before_{run.after_step}", after_snapshot=f"after_{last}", diff=diff)


async def evaluate_run(platform: Platform, args: EvaluateRun) -> RunResult:
    """Grade a run against the given spec, or else the one that it started with."""
    run = await find_run(platform, args.run_id)
    environment = await platform.store.environments.record(run.environment_id)
    _, task = await chosen_task(platform, args.test_id, args.task)
    spec = spec_of(_as_given(task, environment)) if task else run.spec
    spec = spec if args.expected_output is None else args.expected_output
    if spec is None:
        raise BadInput("this run has no task or spec: give expectedOutput")
    if args.answer is not None:
        note_answer(platform, run, args.answer)
    outcome = await verdicts.give_verdict(
        platform, run, spec | {"closed_world": True} if args.closed_world else spec, args
    )
    if outcome.questions:
        waiting = await _result(platform, run, environment, [], [])
        return waiting.model_copy(update={"questions": outcome.questions, "diff": None})
    await platform.store.records.put(run)
    if outcome.evidence is None or run.verdict is None:
        return await _read_result(platform, run, environment)
    return await _result(platform, run, environment, outcome.evidence.steps, outcome.evidence.changes)


async def get_result(platform: Platform, args: RunRef) -> RunResult:
    """Read a run with its latest verdict. The start of its id is enough, and `last` is the newest."""
    run = await find_run(platform, args.run_id)
    environment = await platform.store.environments.record(run.environment_id)
    return await _read_result(platform, run, environment)


async def get_run(platform: Platform, args: RunRef) -> RunSummary:
    """Read a run without its diff."""
    return RunSummary(**_summary(await find_run(platform, args.run_id)))


async def get_transcript(platform: Platform, args: RunRef) -> Transcript:
    """Read the messages of a run's model. There are none if its harness gave none."""
    stored = await platform.store.records.get(TranscriptRecord, (await stored_run(platform, args.run_id)).id)
    return Transcript(**dict(stored)) if stored else Transcript(messages=[])


async def list_runs(platform: Platform, args: RunsQuery) -> RunList:
    """List runs, newest first."""
    runs = await platform.store.records.newest(RunRecord, args.limit, owner=key_name())
    return RunList(runs=[RunSummary(**_summary(await _settled(platform, run))) for run in runs])


async def find_run(platform: Platform, run_id: str) -> RunRecord:
    return await _settled(platform, await stored_run(platform, run_id))


async def stored_run(platform: Platform, run_id: str) -> RunRecord:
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
    return found[0]


async def _settled(platform: Platform, run: RunRecord) -> RunRecord:
    """A run ends with its environment at the latest."""
    if run.last_step is None and not (await platform.store.environments.record(run.environment_id)).is_open:
        run.last_step = await last_step(platform, run)
    if not run.ended_at:
        await verdicts.heed_incidents(platform, run)
    return run


async def _since_snapshot(platform: Platform, env_id: str, snapshot: str) -> RunRecord:
    environment = await own_record(platform, env_id)
    parts = _SNAPSHOT.fullmatch(snapshot)
    if parts is None:
        raise NotFound("snapshot not found")
    return RunRecord(id=snapshot, environment_id=environment.id, after_step=int(parts[1]))


async def _effects(platform: Platform, run: RunRecord, last: int | None) -> list[Effect]:
    await platform.store.journal.check_reaches(run.environment_id, last or 0)
    return await platform.store.journal.effects(run.environment_id, run.after_step, last)


def _as_given(task: Json, environment: EnvironmentRecord) -> Json:
    """A task as it would be in an environment that was not made for it, or for an earlier draft of it."""
    chosen = variant(task, environment.seed)
    for call in TaskDocument.parse(chosen).given:
        if not environment.task or (call.name and call.name not in environment.given):
            raise BadInput("this environment was not made with the task's `given` calls")
    return filled(chosen, environment.given)


def shown_step(run: RunRecord) -> int | None:
    """A verdict is shown with the diff that it was given on, even if the run has gone on since."""
    return run.last_step if run.graded_step is None else run.graded_step


def _summary(run: RunRecord) -> dict[str, Any]:
    if run.judge_failure and run.ending not in UNSCORED:
        run = run.model_copy(update={"ending": "provider_error", "cause": run.judge_failure})
    scored = run.ending not in UNSCORED
    if not scored:
        status = "unscored"
    elif run.verdict:
        status = "passed" if run.verdict["passed"] else "failed"
    else:
        status = "running" if run.last_step is None else "ended"
    command = run.command and redacted_command(run.command)  # release 0.1 stored it with its keys
    shown = {
        "run_id": run.id,
        "status": status,
        "scored": scored,
        "has_spec": bool(run.spec),
        "sealed": bool(run.sealed),
        "command": command,
        "grader": run.verdict.get("grader", 1) if run.verdict else None,
    }
    return {
        **dict(run),
        **(run.verdict or {}),
        **shown,
        **({} if scored else {"failures": [f"not scored: {run.cause}"]}),
    }


def _setting(environment: EnvironmentRecord) -> Json:
    setting = {
        "templates": [it for it in environment.names if it.partition("@")[0] not in built_in.SERVICES or "@" not in it],
        "user": environment.user,
        "impersonation": environment.impersonation,
        **{key: (environment.task or {}).get(key) for key in ("given", "trigger", "asker", "stubs")},
    }
    return {key: it for key, it in setting.items() if it}


def _trigger_results(environment: EnvironmentRecord) -> Json:
    names = {it.get("name") for it in (environment.task or {}).get("trigger") or ()}
    return {name: it for name, it in environment.given.items() if name in names}


async def _read_result(platform: Platform, run: RunRecord, environment: EnvironmentRecord) -> RunResult:
    steps = await _effects(platform, run, shown_step(run))
    return await _result(platform, run, environment, steps, await _folded(platform, steps))


async def _result(
    platform: Platform, run: RunRecord, environment: EnvironmentRecord, steps: Sequence[Effect], changes: list[Change]
) -> RunResult:
    departed = await departures(platform, run, environment, steps, shown_step(run))
    changes = await verdicts.for_diff(platform, run, steps, changes)

    def build() -> RunResult:
        return RunResult(
            **{
                **_summary(run),
                "last_step": shown_step(run),
                "setting": _setting(environment),
                "requests": verdicts.count_requests(steps),
                "trigger_results": _trigger_results(environment),
                "fidelity": environment.fidelity,
                **departed,
                "diff": None if shown_step(run) is None else Diff.of(changes),
                "changes": changes,
            }
        )

    return await in_proportion(build, is_long=len(changes) > MAX_BRIEF_ROWS)


async def _folded(platform: Platform, steps: Sequence[Effect]) -> list[Change]:
    is_long = sum(len(it.statements) for it in steps) > MAX_BRIEF_ROWS
    return await in_proportion(partial(fold, steps, platform.store.registry.schemas), is_long=is_long)
