"""`soundstage report` and `soundstage compare`."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

from rich.console import Console
from rich.table import Table
from typer import Argument

from soundstage.bench import wording
from soundstage.bench.comparison import Comparison, Difference, compare_results
from soundstage.bench.outcomes import REPORT_FILE
from soundstage.bench.report import write_report
from soundstage.bench.summary import Figures, Summary, TaskResult
from soundstage.bench.wording import number, percent, span
from soundstage.cli import options
from soundstage.cli.output import output, plain, print_json
from soundstage.explain.shortening import counted

MAX_CHANGES_SHOWN = 40


def report(
    folder: Annotated[Path, Argument(metavar="DIR", help="A results folder that `bench` wrote.")],
    as_json: options.AsJson = False,
) -> None:
    """Summarise a benchmark's results, and write summary.json and report.html beside them."""
    summary = write_report(folder)
    if as_json:
        print_json(summary)
    else:
        print_summary(output, summary)
        output.print(plain(f"Report: {folder / REPORT_FILE}"), soft_wrap=True)


def compare(
    a: Annotated[Path, Argument(metavar="A", help="The results folder to compare against.")],
    b: Annotated[Path, Argument(metavar="B", help="The results folder that may be better.")],
    as_json: options.AsJson = False,
) -> None:
    """Say how likely it is that B scores above A, on the tasks that they share, and list the tasks that changed."""
    comparison = compare_results(a, b)
    if as_json:
        print_json(comparison)
    else:
        _print_comparison(comparison)


def print_summary(console: Console, summary: Summary) -> None:
    console.print(plain(f"{wording.title(summary.settings)}: {counted(summary.runs, 'run')}", "bold"))
    if summary.scored_runs:
        headings = ("", "Scored", "Score", "95% interval", "Pass rate", "Reward", "Collateral")
        console.print(_table(headings, [_score_row(*group) for group in wording.groups(summary)]))
    if len(summary.pass_hat_k) > 1:
        console.print(", ".join(f"pass^{it.k} {percent(it.rate)}" for it in summary.pass_hat_k))
    if spending := wording.spending(summary):
        console.print(_table(("", *map(str.capitalize, spending)), [("overall", *spending.values())]))
    for caveat in wording.caveats(summary):
        console.print(plain(caveat, "yellow"))


def _score_row(name: str, it: Figures) -> Sequence[str]:
    rates = percent(it.pass_rate), number(it.reward, 3), percent(it.collateral_rate)
    return name, number(it.scored_runs), percent(it.score), span(it.interval), *rates


def _print_comparison(comparison: Comparison) -> None:
    for side, settings, alone in (("A", comparison.a, comparison.only_in_a), ("B", comparison.b, comparison.only_in_b)):
        left_out = f"; left out: {counted(len(alone), 'task')} that only {side} scored" if alone else ""
        output.print(plain(f"{side}: {wording.title(settings)}{left_out}"))
    groups = (("overall", comparison), ("without defects", comparison.without_defective))
    headings = ("", "Tasks", "A", "B", "B - A", "95% interval", "P(B > A)")
    output.print(_table(headings, [_difference_row(name, it) for name, it in groups if it]))
    changed = comparison.changed
    if not changed:
        output.print("No task changed.")
        return
    # The largest changes, both ways, in their order.
    shown = sorted(changed, key=lambda pair: -abs(pair.gain[0]))[:MAX_CHANGES_SHOWN]
    rows = [(pair.a.task, *_task_cells(pair.a), *_task_cells(pair.b)) for pair in changed if pair in shown]
    output.print(
        _table((f"{counted(len(changed), 'task')} changed", "A score", "A passed", "B score", "B passed"), rows)
    )
    if len(changed) > len(shown):
        output.print(f"These {len(shown)} changed most; --json lists all.")


def _difference_row(name: str, it: Difference) -> Sequence[str]:
    points = wording.UNKNOWN if it.difference is None else f"{100 * it.difference:+z.1f}"
    scores = percent(it.score_a), percent(it.score_b)
    return name, number(it.common_tasks), *scores, points, span(it.interval, "+"), percent(it.probability_b_better)


def _task_cells(result: TaskResult) -> tuple[str, str]:
    return percent(result.score), f"{result.passes}/{result.trials}"


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    """A name, then figures. Where space is short the name folds, so that no figure is cut."""
    table = Table(box=None, pad_edge=False)
    table.add_column(headings[0], overflow="fold")
    for heading in headings[1:]:
        table.add_column(heading, justify="right", no_wrap=True)
    for row in rows:
        table.add_row(*map(plain, row))
    return table
