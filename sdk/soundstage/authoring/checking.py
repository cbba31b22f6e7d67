"""Proving a task sound."""

from dataclasses import dataclass, field
from typing import NamedTuple

from soundstage.client.connection import Connection
from soundstage.client.run import Run
from soundstage.client.tasks import Task
from soundstage.episodes.episode import Episode, open_episode
from soundstage_replicas.errors import BadInput
from soundstage_replicas.tasks.variants import covering_seeds

SOLUTION_SECONDS = 120


@dataclass
class TaskReport:
    task: str
    passed: bool = True
    malformed: bool = False  # as far as only running it could show
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    variants: int = 0
    mutants: int = 0

    def fail(self, problem: str) -> None:
        self.passed = False
        self.problems.append(problem)


class _Limits(NamedTuple):
    timeout: float
    sealed: bool | None


def check_task(
    stage: Connection, task: Task, *, timeout: float = SOLUTION_SECONDS, sealed: bool | None = None
) -> TaskReport:
    report, limits = TaskReport(task.name), _Limits(timeout, sealed)
    try:
        _check_variants(stage, task, report, limits)
    except BadInput as error:
        report.malformed = True
        report.fail(str(error))
    return report


def _check_variants(stage: Connection, task: Task, report: TaskReport, limits: _Limits) -> None:
    """Stops at the first choice of its vars that has a problem."""
    seeds = covering_seeds(task.document)
    for seed in seeds:
        with open_episode(stage, task, seed) as episode:
            _check_variant(episode, report, limits)
        if report.passed and seed == seeds[0]:
            _check_repeats(stage, task, episode.env.current_run, report, limits)
        if not report.passed:
            report.problems = [f"with --seed {seed}, {it}" if len(seeds) > 1 else it for it in report.problems]
            break


def _check_variant(episode: Episode, report: TaskReport, limits: _Limits) -> None:
    env = episode.env
    report.variants += 1
    if reward := env.grade().reward:
        report.fail(f"doing nothing earns {reward:.2g}; add an assertion or an answer that only the work satisfies")
    if not env.info.solution:
        report.fail("it has no solution, so nothing shows that it can be done")
    elif _solve(episode, report, limits):
        audit = env.current_run.audit()
        report.mutants += audit.mutants
        for survivor in audit.survivors:
            if survivor.kind != "repeated":
                report.fail(survivor.description)
            elif survivor.description not in report.warnings:
                report.warnings.append(survivor.description)


def _solve(episode: Episode, report: TaskReport, limits: _Limits) -> bool:
    """Whether the solution ran, and earned the full reward."""
    episode._run_solution(timeout=limits.timeout, sealed=limits.sealed)
    rollout = episode.finish()
    see = f"see `soundstage show {rollout.run_id[:8]}`"
    if rollout.error or not rollout.verdict:
        report.fail(f"{(rollout.error or 'it was not scored').replace('the command', 'the solution', 1)}\n{see}")
    elif rollout.verdict.reward < 1:
        report.fail("\n".join((f"the solution earns {rollout.verdict.reward:.2g}; {see}", *rollout.verdict.failures)))
    report.warnings += [f"the solution met a gap at step {gap.step}: {gap.reason}" for gap in rollout.gaps]
    return rollout.passed and rollout.reward == 1


def _check_repeats(stage: Connection, task: Task, first: Run, report: TaskReport, limits: _Limits) -> None:
    with open_episode(stage, task, 0) as episode:
        solved = _solve(episode, report, limits)
    second = episode.env.current_run
    if solved and (first.diff(), first.answer) != (second.diff(), second.answer):
        ids = f"{first.id[:8]} and {second.id[:8]}"
        report.fail(f"two runs of the solution differ ({ids}); it must not use chance or the real time")
