"""Endpoints that go back in a journal: forking, trying a request, replaying and auditing."""

import uuid

from soundstage_proxy.control.caller import own_record
from soundstage_proxy.control.environments import env_info
from soundstage_proxy.control.journal import addressed, step_info
from soundstage_proxy.control.messages.environments import ForkEnv, ForkInfo
from soundstage_proxy.control.messages.runs import Briefing, Divergence, ReplayResult, RunAudit, RunRef, UncheckedRun
from soundstage_proxy.control.messages.steps import StepInfo, TryRequest
from soundstage_proxy.control.runs import find_run
from soundstage_proxy.control.services import services_in
from soundstage_proxy.control.state import Platform
from soundstage_proxy.control.verdicts import Grader, last_step
from soundstage_replicas.errors import BadInput
from soundstage_replicas.grading.seen import described
from soundstage_replicas.runs.replay import replay
from soundstage_replicas.runtime.environment import LiveEnvironment
from soundstage_replicas.store.records import RunRecord
from soundstage_replicas.tasks.audit import Original, Trial, audit, refused_writes
from soundstage_replicas.tasks.briefing import briefing

_NOT_AUDITED = "only a run that has been graded with the full reward can be audited"


async def fork_env(platform: Platform, args: ForkEnv) -> ForkInfo:
    """Branch an environment, open or not, at any step. The fork outlives it, and accepts its tokens."""
    parent = await own_record(platform, args.env_id)
    run = await find_run(platform, args.run_id) if args.run_id else None
    if run and run.environment_id != parent.id:
        raise BadInput("that run is not of this environment")
    fork = await platform.store.environments.fork(parent, args.at_step, args.ttl, renews=args.renews)
    run_id = await _carry_on(platform, run, fork) if run else None
    return ForkInfo(**dict(env_info(platform, fork)), run_id=run_id)


async def try_request(platform: Platform, args: TryRequest) -> StepInfo:
    """Answer a request in a throwaway fork. Nothing is kept."""
    record = await own_record(platform, args.env_id)
    service, request = addressed(platform, args.request, record)
    environment = await platform.store.environments.throwaway(record, args.at_step)
    return step_info(await environment.resend(service, request))


async def get_briefing(platform: Platform, args: RunRef) -> Briefing:
    """What an agent was told at the start of a run, besides its prompt."""
    run = await find_run(platform, args.run_id)
    record = await platform.store.environments.record(run.environment_id)
    start = await platform.store.environments.throwaway(record, run.after_step)
    return Briefing(briefing=briefing(start, start.clock), services=services_in(platform.store.registry, start))


async def replay_run(platform: Platform, args: RunRef) -> ReplayResult:
    """Send a run's requests, and those before it, to a new environment. Stops at the first reply that differs."""
    run = await find_run(platform, args.run_id)
    last = await last_step(platform, run)
    result = await replay(platform.store, await platform.store.environments.record(run.environment_id), last)
    if (found := result.divergence) is None:
        return ReplayResult(run_id=run.id, steps=last, divergence=None, corrected=result.corrected)
    divergence = Divergence(recorded=step_info(found.recorded), replayed=step_info(found.replayed))
    return ReplayResult(
        run_id=run.id, steps=found.recorded.number - 1, divergence=divergence, corrected=result.corrected
    )


async def audit_run(platform: Platform, args: RunRef) -> RunAudit:
    """Vary a run that earned the full reward, and list what is graded wrongly. Of any other, list only its refusals."""
    run = await find_run(platform, args.run_id)
    if not run.verdict:
        raise BadInput(_NOT_AUDITED)
    store, grader = platform.store, await Grader.of(platform, run, run.graded_spec or {}, run.graded_step)
    steps = await store.journal.steps(run.environment_id, run.after_step, run.graded_step)
    original = Original(run.after_step, steps, run.answer or "", grader.rubric, grader.evidence, store.contents)
    refusals = refused_writes(original)
    if run.verdict["reward"] < 1:
        if not refusals:
            raise BadInput(_NOT_AUDITED)
        return RunAudit(refusals=refusals)
    found, bodies = await audit(original, store.environments, grader.environment), dict[str, str]()
    return RunAudit(
        mutants=found.mutants,
        survivors=found.survivors,
        fair_variants=found.fair_variants,
        punished=found.punished,
        refusals=refusals,
        unchecked=[_unchecked(original, it, bodies) for it in found.unchecked],
    )


def _unchecked(original: Original, trial: Trial, bodies: dict[str, str]) -> UncheckedRun:
    evidence = original.evidence(trial.steps, trial.answer)
    steps = [step_info(original.as_step(it)).sharing(bodies) for it in evidence.steps]
    return UncheckedRun(
        finding=trial.finding(),
        is_fair=trial.is_fair,
        changes=[described(it, evidence.world) for it in evidence.changes],
        steps=steps,
        answer=evidence.answer,
    )


async def _carry_on(platform: Platform, run: RunRecord, fork: LiveEnvironment) -> str:
    carried = RunRecord(
        id=str(uuid.uuid4()),
        owner=run.owner,
        environment_id=fork.record.id,
        after_step=min(run.after_step, fork.length),
        task_id=run.task_id,
        prompt=run.prompt,
        spec=run.spec,
        server_id=None if platform.is_embedded else platform.id,
    )
    await platform.store.records.put(carried)
    return carried.id
