"""`soundstage task export`."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from soundstage import BadInput, Soundstage
from soundstage.bench.agents import TASK_SECONDS
from soundstage.cli import options
from soundstage.cli.out_files import filling
from soundstage.cli.output import errors, output
from soundstage.pages.shortening import counted
from soundstage.pages.text import plain
from soundstage.sandbox.answers import remember_source

MAX_EXPORTED = 100_000

_CONTAINERS: dict[str, Any] = {"rich_help_panel": "The containers"}


def export(
    suite: Annotated[str, Argument(help="A suite's name, a folder of task files, or one task.")],
    kind: Annotated[Literal["harbor"], Option("--format", help="Whose format.")],
    out: Annotated[Path, Option(metavar="DIR", help="A folder that is new or empty.")],
    seed: Annotated[int, Option(min=0, max=2**62, help="The first seed of each task.")] = 0,
    seeds: Annotated[int, Option(min=1, help="How many seeds of each task. Each becomes a task of its own.")] = 1,
    task: options.TaskPatterns = None,
    service: options.Services = None,
    split: options.Split = None,
    family: options.Families = None,
    level: options.Levels = None,
    limit: options.Limit = None,
    sidecar_image: Annotated[
        str, Option(envvar="SOUNDSTAGE_IMAGE", help="Soundstage's image, as `make image` builds it.", **_CONTAINERS)
    ] = "soundstage",
    agent_image: Annotated[str, Option(help="The agent's image. It needs Bash.", **_CONTAINERS)] = "python:3.13",
    timeout: Annotated[float, Option(min=1, max=1e6, help="Seconds for the agent.", **_CONTAINERS)] = TASK_SECONDS,
    allow: options.Allow = None,
    home: options.Home = None,
) -> None:
    """Write a suite as tasks for Harbor, each with a sidecar that keeps the answers from the agent."""
    from rich.progress import track

    from soundstage.bench.selection import select
    from soundstage.integrations.harbor.export import Containers, export_tasks

    containers = Containers(sidecar_image, agent_image, allow or [], timeout)
    with Soundstage(home=home, allow=containers.allow) as stage, filling(out) as draft:
        tasks = select(
            stage,
            suite,
            patterns=task or (),
            services=service or (),
            split=split,
            families=family or (),
            levels=level or (),
            limit=limit,
        )
        if (total := len(tasks) * seeds) > MAX_EXPORTED:
            raise BadInput(f"that makes {total:,} tasks, and the limit is {MAX_EXPORTED:,}; lower --seeds or filter")
        written = export_tasks(stage, tasks, range(seed, seed + seeds), containers, draft)
        for _ in track(written, "Exporting", total, console=errors, transient=True, disable=not errors.is_terminal):
            pass
        unsolved = total - len(list(draft.glob("*/solution")))
    remember_source(stage.home, out)
    output.print(plain(f"Wrote {counted(total, 'task')} to {out}"), soft_wrap=True)
    if unsolved:
        output.print(f"Without a solution for Harbor's oracle: {unsolved:,}")
