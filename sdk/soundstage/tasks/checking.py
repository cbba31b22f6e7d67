"""Proving a task sound."""

import subprocess
from dataclasses import dataclass, field
from typing import NamedTuple

from soundstage.environment import Environment
from soundstage.stage import Soundstage
from soundstage.tasks.loading import Task
from soundstage_replicas.errors import BadInput
from soundstage_replicas.tasks.variants import covering_seeds

SOLUTION_SECONDS = 120
MAX_STDERR_SHOWN = 600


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
    stage: Soundstage, task: Task, *, timeout: float = SOLUTION_SECONDS, sealed: bool | None = None
) -> TaskReport:
    report, limits = TaskReport(task.name), _Limits(timeout, sealed)
    try:
        _check_variants(stage, task, report, limits)
    except BadInput as error:
        report.malformed = True
        report.fail(str(error))
    return report


def _check_variants(stage: Soundstage, task: Task, report: TaskReport, limits: _Limits) -> None:
    """Stops at the first choice of its vars that has a problem."""
    seeds = covering_seeds(task.document)
    for seed in seeds:
        with stage.environment(task=task, seed=seed) as env:
            _check_variant(env, report, limits)
        if report.passed and seed == seeds[0]:
            _check_repeats(stage, env, report, limits)
        if not report.passed:
            report.problems = [f"with --seed {seed}, {it}" if len(seeds) > 1 else it for it in report.problems]
            break


def _check_variant(env: Environment, report: TaskReport, limits: _Limits) -> None:
    report.variants += 1
    if reward := env.grade().reward:
        report.fail(f"doing nothing earns {reward:.2g}; add an assertion or an answer that only the work satisfies")
    if not env.info.solution:
        report.fail("it has no solution, so nothing shows that it can be done")
    elif _solve(env, report, limits):
        audit = env.current_run.audit()
        report.mutants += audit.mutants
        for survivor in audit.survivors:
            if survivor.kind != "repeated":
                report.fail(survivor.description)
            elif survivor.description not in report.warnings:
                report.warnings.append(survivor.description)


def _solve(env: Environment, report: TaskReport, limits: _Limits) -> bool:
    """Whether the solution ran, and earned the full reward."""
    run = env.current_run
    see = f"see `soundstage show {run.id[:8]}`"
    try:
        done = env.solve(timeout=limits.timeout, sealed=limits.sealed, stdin=subprocess.DEVNULL, capture_output=True)
    except subprocess.TimeoutExpired:
        report.fail(f"the solution was killed after {limits.timeout:g} seconds; {see}")
        return False
    run.end(["sh", "-c", env.info.solution or ""], done.returncode)
    verdict = run.grade()
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip()[-MAX_STDERR_SHOWN:]
        report.fail(f"the solution exited with {done.returncode}; {see}\n{said}".rstrip())
    elif verdict.reward < 1:
        report.fail("\n".join((f"the solution earns {verdict.reward:.2g}; {see}", *verdict.failures)))
    report.warnings += [f"the solution met a gap at step {gap.step}: {gap.reason}" for gap in verdict.gaps]
    return not done.returncode and verdict.reward == 1


def _check_repeats(stage: Soundstage, first: Environment, report: TaskReport, limits: _Limits) -> None:
    with stage.environment(task=first.task) as second:
        solved = _solve(second, report, limits)
    runs = first.current_run, second.current_run
    if solved and (runs[0].diff(), runs[0].answer) != (runs[1].diff(), runs[1].answer):
        ids = " and ".join(run.id[:8] for run in runs)
        report.fail(f"two runs of the solution differ ({ids}); it must not use chance or the real time")
