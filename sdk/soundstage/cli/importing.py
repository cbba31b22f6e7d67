"""`soundstage import`."""

import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from soundstage import Soundstage, SoundstageError
from soundstage.cli import options
from soundstage.cli.output import errors, output
from soundstage.pages.text import plain

AGENT_DIFF = "https://github.com/agent-diff-bench/agent-diff"

app = typer.Typer(help="Import templates and tasks.", no_args_is_help=True)


@app.command()
def seed(
    path: Annotated[Path, Argument(help="A JSON or YAML file of tables and rows.")],
    name: Annotated[str | None, Option(help="The template's name.", show_default="the file's")] = None,
    service: Annotated[str | None, Option(help="Its service, if the file does not say.")] = None,
    replace: options.Replace = False,
    home: options.Home = None,
) -> None:
    """Make a template from your own seed."""
    with Soundstage(home=home) as stage:
        template = stage.import_seed(path, name=name, service=service, replace=replace)
    output.print(plain(f"Imported the template {template}"))


@app.command()
def suite(
    path: Annotated[Path, Argument(help="A folder of task files, one of them, or a suite file of Agent-Diff's.")],
    name: Annotated[str | None, Option(help="The suite's name.", show_default="the folder's or file's")] = None,
    replace: options.Replace = False,
    home: options.Home = None,
) -> None:
    """Store tasks under a name, for a server's clients."""
    with Soundstage(home=home) as stage:
        names = stage.import_suite(path, name=name, replace=replace)
    output.print(plain(f"Imported the suite {names[0].partition(':')[0]}. Tasks: {len(names)}"), soft_wrap=True)


@app.command("agent-diff")
def agent_diff(
    source: Annotated[str, Argument(help="A checkout, or a git URL to clone.")] = AGENT_DIFF,
    skip_invalid_tasks: Annotated[bool, Option("--skip-invalid-tasks", help="Warn of a bad task and go on.")] = False,
    replace: options.Replace = False,
    home: options.Home = None,
) -> None:
    """Import the Agent-Diff benchmark's templates and tasks."""
    from rich.progress import Progress

    with _checkout(source) as checkout, Soundstage(home=home) as stage, Progress(console=errors) as progress:
        bar = progress.add_task("Importing")
        imported = stage.import_agent_diff(
            checkout,
            skip_invalid_tasks=skip_invalid_tasks,
            replace=replace,
            progress=lambda done, total: progress.update(bar, completed=done, total=total),
        )
    for warning in imported.warnings:
        errors.print(plain(f"warning: {warning}"), soft_wrap=True)
    summary = f"Imported {len(imported.tasks)} tasks and the templates {', '.join(imported.templates)}"
    output.print(plain(summary), soft_wrap=True)


@contextmanager
def _checkout(source: str) -> Iterator[Path]:
    if "://" not in source and not source.startswith("git@"):
        yield Path(source)
        return
    with tempfile.TemporaryDirectory() as folder:
        try:
            subprocess.run(["git", "clone", "--depth=1", "--progress", "--", source, folder], check=True)
        except (OSError, subprocess.CalledProcessError):
            raise SoundstageError(f"git could not clone {source}; give the path of a checkout instead") from None
        yield Path(folder)
