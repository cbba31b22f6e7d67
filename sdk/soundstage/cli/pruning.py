"""`soundstage prune`."""

from typing import Annotated

from rich.filesize import decimal
from typer import Option

from soundstage import Soundstage
from soundstage.cli import options
from soundstage.cli.output import output, print_json
from soundstage_replicas.documents import labelled
from soundstage_replicas.store.values import parse_duration


def prune(
    older_than: Annotated[str, Option(metavar="AGE", help="Such as 12h or 7d; 0 is any age.")] = "30d",
    keep: Annotated[int, Option(min=0, help="Keep this many of the newest runs, however old.")] = 0,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what would go.")] = False,
    as_json: options.AsJson = False,
    home: options.Home = None,
) -> None:
    """Remove old runs and unused content. Open environments, and all that they and templates need, stay."""
    with labelled("--older-than"):
        age = parse_duration(older_than)
    with Soundstage(home=home) as stage:
        pruned = stage.prune(age, keep=keep, dry_run=dry_run)
    if as_json:
        print_json(pruned)
    else:
        verb = "Would remove" if dry_run else "Removed"
        output.print(
            f"{verb} runs: {len(pruned.runs)}, environments: {pruned.environments}, "
            f"steps: {pruned.steps}, files: {pruned.files} ({decimal(pruned.file_bytes)})",
            soft_wrap=True,
        )
