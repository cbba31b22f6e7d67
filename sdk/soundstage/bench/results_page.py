"""A results folder as one HTML page."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from soundstage.bench import wording
from soundstage.bench.outcomes import Outcome
from soundstage.bench.summary import Summary, TaskResult, grouped
from soundstage.pages.rendering import render
from soundstage.pages.shortening import cut

MAX_REASONS, MAX_TEXT = 5, 500  # the run's own page has the rest


@dataclass
class Trial:
    outcome: Outcome
    page: str | None
    word: str
    tone: str
    reasons: list[str]


@dataclass
class TaskRow:
    name: str
    result: TaskResult | None  # None if no trial was scored
    trials: list[Trial]

    @property
    def always_passed(self) -> bool:
        return all(trial.word == "passed" for trial in self.trials)

    @property
    def trials_by_reasons(self) -> dict[tuple[str, ...], list[Trial]]:
        """Trials often fail alike, which is said once."""
        alike: dict[tuple[str, ...], list[Trial]] = {}
        for trial in self.trials:
            if trial.reasons:
                alike.setdefault(tuple(trial.reasons), []).append(trial)
        return alike


def render_results(summary: Summary, outcomes: Sequence[Outcome], pages: Collection[str]) -> str:
    """`pages` are the runs' pages that exist."""
    results = {result.task: result for result in summary.tasks}
    rows = [
        TaskRow(task, results.get(task), [_trial(run, pages) for run in runs])
        for task, runs in grouped(outcomes, lambda it: it.task).items()
    ]
    return render(
        "results.html",
        summary=summary,
        rows=sorted(rows, key=_worst_first),
        say=wording,
        cut=lambda text: cut(str(text), MAX_TEXT),
        max_reasons=MAX_REASONS,
    )


def _trial(outcome: Outcome, pages: Collection[str]) -> Trial:
    page = outcome.page if outcome.page in pages else None
    return Trial(outcome, page, *_word_and_tone(outcome), wording.reasons(outcome))


def _word_and_tone(outcome: Outcome) -> tuple[str, str]:
    if not outcome.scored:
        return "not scored", "warn"
    if outcome.status in ("timed_out", "crashed"):
        return outcome.status.replace("_", " "), "bad"
    if outcome.passed:
        return "passed", "good"
    return ("gap", "gap") if outcome.gaps else ("failed", "bad")


def _worst_first(row: TaskRow) -> tuple[bool, float, float]:
    result = row.result
    return (False, result.pass_rate, result.reward) if result else (True, 0, 0)
