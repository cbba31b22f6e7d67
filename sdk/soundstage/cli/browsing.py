"""Commands that only look: `runs` and `schema`."""

import shlex
from typing import Annotated

from typer import Argument, Option

from soundstage import BadInput, Soundstage
from soundstage.cli import options
from soundstage.cli.output import local_time, print_json, print_table
from soundstage_proxy.control.messages.common import MAX_PAGE
from soundstage_proxy.control.messages.runs import RunSummary
from soundstage_replicas.store.schema import Column


def runs(
    limit: Annotated[int, Option(min=1, max=MAX_PAGE, help="How many to list.")] = 20,
    as_json: options.AsJson = False,
    home: options.Home = None,
    url: options.Url = None,
) -> None:
    """List runs, newest first."""
    with Soundstage(url, home=home) as stage:
        found = stage.runs(limit)
    if as_json:
        print_json(found)
    else:
        print_table(("run", "started", "status", "reward", "command"), map(_run_row, found))


def _run_row(run: RunSummary) -> tuple[str, ...]:
    reward = "" if run.reward is None else f"{run.reward:.2g}"
    return run.run_id[:8], local_time(run.created_at), run.status, reward, shlex.join(run.command or ())


def schema(
    name: Annotated[str | None, Argument(help="A service or a table: `slack`, `messages`, `slack.users`.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """List the tables and columns that a spec can name."""
    from soundstage_replicas.oldservices import SCHEMAS

    tables = {f"{service}.{table}": columns for service, it in SCHEMAS.items() for table, columns in it.graded.items()}
    chosen = {table: columns for table, columns in tables.items() if name in (None, table, *table.split("."))}
    if not chosen:
        known = {part for table in tables for part in (table, *table.split("."))}
        raise BadInput.unknown("service or table", name, known)
    if as_json:
        print_json({table: {key: it.kind for key, it in columns.items()} for table, columns in chosen.items()})
    else:
        print_table(("table", "columns"), ((table, _describe(columns)) for table, columns in chosen.items()))


def _describe(columns: dict[str, Column]) -> str:
    return ", ".join(name if column.kind == "text" else f"{name} ({column.kind})" for name, column in columns.items())
