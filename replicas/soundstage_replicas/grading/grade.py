"""From a run's changes to its verdict."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from soundstage_replicas.grading.checks import check, check_answer, holds
from soundstage_replicas.grading.collateral import find_collateral
from soundstage_replicas.grading.linking import Linked
from soundstage_replicas.grading.matching import Matches
from soundstage_replicas.grading.patterns import CostlyRegex, sharing_work
from soundstage_replicas.grading.rules import Rubric
from soundstage_replicas.grading.verdict import Check, Gap, Score, Verdict
from soundstage_replicas.store.diff import Change
from soundstage_replicas.store.step import Effect


def grade(
    rubric: Rubric, changes: list[Change], gaps: list[Gap], answer: str = "", events: Mapping[str, int] = {}
) -> Verdict:
    try:
        with sharing_work():
            return _grade(rubric, changes, gaps, answer, events)
    except CostlyRegex as error:
        # A failure and not an error, so that an agent cannot escape its grade by what it writes.
        failure = f"nothing was checked, because {error}"
        score = Score(passed=0, total=len(rubric.rules) + (rubric.spec.answer is not None), percent=0)
        return Verdict(passed=False, score=score, failures=[failure], checks=[], collateral=[], reward=0, gaps=gaps)


def _grade(rubric: Rubric, changes: list[Change], gaps: list[Gap], answer: str, events: Mapping[str, int]) -> Verdict:
    spec, linked = rubric.spec, Linked(rubric, changes, events)
    checks = [check(rule, found, changes, spec) for rule, found in linked.results]
    for_nothing = [holds(rule, Matches()) for rule in rubric.rules]
    if spec.answer is not None:
        checks.append(_answer_check(rubric, linked, answer))
        for_nothing.append(_answer_check(rubric, Linked(rubric, [], {}), "").held)
    collateral = find_collateral(replace(rubric, allowances=linked.allowances()), linked.results, changes)
    forbidden = collateral if spec.closed_world else []
    failures = [it.failure for it in checks if it.failure] + [f"closed_world: {it}" for it in forbidden]
    held = sum(it.held for it in checks)
    return Verdict(
        passed=not failures,
        score=Score(passed=held, total=len(checks), percent=100 * held / len(checks)),
        failures=failures,
        checks=checks,
        collateral=collateral,
        reward=0 if forbidden else _reward(checks, for_nothing),
        gaps=gaps,
    )


def find_gaps(effects: Iterable[Effect]) -> list[Gap]:
    return [Gap(step=it.number, service=it.service, operation=it.operation, reason=it.gap) for it in effects if it.gap]


def _answer_check(rubric: Rubric, linked: Linked, answer: str) -> Check:
    return check_answer(linked.answer_conditions(), linked.obstacle(rubric.spec.answer), answer, rubric.spec)


def _reward(checks: list[Check], for_nothing: list[bool]) -> float:
    """Pay only for what doing nothing would fail, and nothing if the run broke what doing nothing would keep."""
    earned = []
    for result, is_free in zip(checks, for_nothing, strict=True):
        if not is_free:
            earned.append(result.held)
        elif not result.held:
            return 0
    return sum(earned) / len(earned) if earned else 1
