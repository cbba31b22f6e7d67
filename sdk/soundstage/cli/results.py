"""`soundstage report` and `soundstage compare`."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated

from rich.console import Console
from rich.table import Table
from typer import Argument

from soundstage.bench import wording
from soundstage.bench.comparison import Comparison, Counts, Difference, Measure, compare_results
from soundstage.bench.outcomes import REPORT_FILE
from soundstage.bench.report import write_report
from soundstage.bench.summary import Figures, Summary, TaskResult
from soundstage.bench.wording import number, percent, span
from soundstage.cli import options
from soundstage.cli.output import output, print_json
from soundstage.pages.shortening import counted
from soundstage.pages.text import plain

MAX_CHANGES_SHOWN, MAX_NAMED = 40, 5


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
    """Say how likely it is that B is better than A, on the tasks that they share, and list the tasks that changed."""
    comparison = compare_results(a, b)
    if as_json:
        print_json(comparison)
    else:
        _print_comparison(comparison)


def print_summary(console: Console, summary: Summary) -> None:
    console.print(plain(f"{wording.title(summary.settings)}: {counted(summary.runs, 'run')}", "bold"))
    if digest := summary.settings.suite_digest:
        console.print(plain(f"Suite hash: {digest}", "dim"), soft_wrap=True)
    if summary.scored_runs:
        headings = ("", "Scored", "Pass rate", "95% interval", "Reward", "Agent-Diff", "Collateral")
        console.print(_table(headings, [_score_row(*group) for group in wording.groups(summary)]))
        _print_breakdowns(console, summary)
    if len(summary.pass_hat_k) > 1:
        for sign, rates in wording.over_trials(summary).items():
            console.print(", ".join(f"pass{sign}{it.k} {percent(it.rate)}" for it in rates))
    if spending := wording.spending(summary):
        console.print(_table(("", *map(str.capitalize, spending)), [("overall", *spending.values())]))
    for caveat in wording.caveats(summary):
        console.print(plain(caveat, "yellow"))


def _print_breakdowns(console: Console, summary: Summary) -> None:
    conduct = list(map(str.capitalize, wording.conduct(summary)))
    if summary.unsafe_rate is not None:
        rows = [(name, *wording.conduct(it).values()) for name, it in wording.groups(summary)]
        console.print(_table(("", *conduct), rows))
    for heading, groups in wording.breakdowns(summary).items():
        headings = heading.capitalize(), "Scored", "Pass rate", "Reward", *conduct
        console.print("", _table(headings, [_breakdown_row(*group) for group in groups.items()]))


def _breakdown_row(name: str, it: Figures) -> Sequence[str]:
    return name, number(it.scored_runs), percent(it.pass_rate), number(it.reward, 3), *wording.conduct(it).values()


def _score_row(name: str, it: Figures) -> Sequence[str]:
    others = number(it.reward, 3), percent(it.score), percent(it.collateral_rate)
    return name, number(it.scored_runs), percent(it.pass_rate), span(it.pass_rate_interval), *others


def _print_comparison(comparison: Comparison) -> None:
    sides = (
        ("A", comparison.a, comparison.counts_a, comparison.only_in_a),
        ("B", comparison.b, comparison.counts_b, comparison.only_in_b),
    )
    for side, settings, counts, alone in sides:
        left_out = f"; left out: {counted(len(alone), 'task')} that only {side} scored" if alone else ""
        output.print(plain(f"{side}: {wording.title(settings)}{''.join(_mishaps(counts))}{left_out}"))
        if counts.missing_runs:
            output.print(plain(f"   {wording.unfinished(counts.runs, counts.missing_runs)}", "yellow"))
    for name, group in ("overall", comparison), ("without defects", comparison.without_defective):
        if group:
            headings = f"{name}, {counted(group.common_tasks, 'task')}", "A", "B", "B - A", "95% interval", "P(B > A)"
            output.print(_table(headings, _difference_rows(group)))
    if edited := comparison.edited:
        names = ", ".join(edited[:MAX_NAMED]) + ", …" * (len(edited) > MAX_NAMED)
        output.print(
            plain(f"{counted(len(edited), 'task')} edited between A and B, in file or world: {names}", "yellow")
        )
    elif comparison.may_be_edited:
        output.print(plain("The two suites differ, so some of these tasks may have been edited.", "yellow"))
    for warning in comparison.warnings:
        output.print(plain(warning, "yellow"))
    _print_changes(comparison)


def _mishaps(counts: Counts) -> Iterator[str]:
    for count, what in (
        (counts.crashed, "crashed"),
        (counts.timed_out, "timed out"),
        (counts.unscored_runs, "not scored"),
    ):
        if count:
            yield f"; {counted(count, 'run')} {what}"


def _difference_rows(group: Difference) -> list[Sequence[str]]:
    reward = group.reward
    gain = wording.UNKNOWN if reward.difference is None else f"{reward.difference:+z.3f}"
    rewards = number(reward.a, 3), number(reward.b, 3), gain, wording.reward_span(reward.interval, "+")
    return [
        ("pass rate", *_in_percent(group.pass_rate)),
        ("reward", *rewards, percent(reward.probability_b_better)),
        ("Agent-Diff score", *_in_percent(group.score)),
    ]


def _in_percent(it: Measure) -> Sequence[str]:
    points = wording.UNKNOWN if it.difference is None else f"{100 * it.difference:+z.1f}"
    return percent(it.a), percent(it.b), points, span(it.interval, "+"), percent(it.probability_b_better)


def _print_changes(comparison: Comparison) -> None:
    changed = comparison.changed
    if not changed:
        output.print("No task changed.")
        return
    # The largest changes, both ways, in their order.
    shown = sorted(changed, key=lambda pair: [-abs(it) for it in pair.gain])[:MAX_CHANGES_SHOWN]
    rows = [(pair.a.task, *_task_cells(pair.a), *_task_cells(pair.b)) for pair in changed if pair in shown]
    output.print(
        _table((f"{counted(len(changed), 'task')} changed", "A passed", "A reward", "B passed", "B reward"), rows)
    )
    if len(changed) > len(shown):
        output.print(f"These {len(shown)} changed most; --json lists all.")


def _task_cells(result: TaskResult) -> tuple[str, str]:
    return f"{result.passes}/{result.trials}", number(result.reward, 2)


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    """A name, then figures. Where space is short the name folds, so that no figure is cut."""
    table = Table(box=None, pad_edge=False)
    table.add_column(headings[0], overflow="fold")
    for heading in headings[1:]:
        table.add_column(heading, justify="right", no_wrap=True)
    for row in rows:
        table.add_row(*map(plain, row))
    return table
