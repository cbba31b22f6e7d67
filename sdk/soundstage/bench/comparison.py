"""Two results folders, A and B, compared on the tasks that both scored."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from soundstage.bench import estimates
from soundstage.bench.defects import KNOWN_DEFECTS
from soundstage.bench.estimates import Interval, Tally
from soundstage.bench.outcomes import Settings, read_results
from soundstage.bench.summary import TaskResult, task_results
from soundstage_replicas.errors import BadInput


class Pair(BaseModel):
    a: TaskResult
    b: TaskResult

    @property
    def gain(self) -> tuple[float, float]:
        """From A to B: in score, and in pass rate."""
        a, b = self.a, self.b
        return (b.score or 0) - (a.score or 0), b.passes / b.trials - a.passes / a.trials


class Difference(BaseModel):
    common_tasks: int
    score_a: float | None
    score_b: float | None
    difference: float | None  # B minus A
    interval: Interval | None
    probability_b_better: float | None  # P(difference > 0)


class Comparison(Difference):
    a: Settings
    b: Settings
    without_defective: Difference | None
    changed: list[Pair]  # the worst loss first
    only_in_a: list[str]
    only_in_b: list[str]


def compare_results(folder_a: Path, folder_b: Path) -> Comparison:
    (settings_a, a), (settings_b, b) = _read_tasks(folder_a), _read_tasks(folder_b)
    pairs = [Pair(a=a[task], b=b[task]) for task in a if task in b]
    if not pairs:
        raise BadInput(f"no task has a scored run in both {folder_a} and {folder_b}")
    sound = [pair for pair in pairs if pair.a.task not in KNOWN_DEFECTS]
    return Comparison(
        **dict(_difference(pairs)),
        a=settings_a,
        b=settings_b,
        without_defective=_difference(sound) if len(sound) < len(pairs) else None,
        changed=sorted((pair for pair in pairs if any(pair.gain)), key=lambda pair: pair.gain),
        only_in_a=sorted(a.keys() - b.keys()),
        only_in_b=sorted(b.keys() - a.keys()),
    )


def _read_tasks(folder: Path) -> tuple[Settings, dict[str, TaskResult]]:
    settings, outcomes = read_results(folder)
    return settings, {result.task: result for result in task_results(outcomes)}


def _difference(pairs: Sequence[Pair]) -> Difference:
    a, b = [_per_trial(pair.a) for pair in pairs], [_per_trial(pair.b) for pair in pairs]
    score_a, score_b = estimates.score(a), estimates.score(b)
    interval, probability = estimates.paired_difference(a, b)
    return Difference(
        common_tasks=len(pairs),
        score_a=score_a,
        score_b=score_b,
        difference=None if score_a is None or score_b is None else score_b - score_a,
        interval=interval,
        probability_b_better=probability,
    )


def _per_trial(result: TaskResult) -> Tally:
    """Otherwise a side that lost trials of a hard task to its provider would look the better one."""
    return Tally(result.assertions_passed / result.trials, result.assertions / result.trials)
