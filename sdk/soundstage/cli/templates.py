"""`soundstage templates`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from soundstage import Soundstage
from soundstage.cli import options
from soundstage.cli.out_files import OutFile
from soundstage.cli.output import json_text, output, print_json, print_table
from soundstage.pages.text import plain

app = typer.Typer()


@app.callback(invoke_without_command=True)
def templates(
    context: typer.Context, as_json: options.AsJson = False, home: options.Home = None, url: options.Url = None
) -> None:
    """List the templates, save a run as one, or export one."""
    if context.invoked_subcommand:
        return
    with Soundstage(url, home=home) as stage:
        found = stage.templates()
    if as_json:
        print_json(found)
    else:
        print_table(("template", "service", "description"), ((it.name, it.service, it.description) for it in found))


@app.command()
def save(
    run_id: options.RunId,
    name: Annotated[str, Argument(help="The template's name.")],
    at_step: options.AtStep = None,
    description: Annotated[str, Option(help="What it holds.")] = "",
    public: Annotated[bool, Option("--public", help="Let a shared server's other keys use it.")] = False,
    replace: options.Replace = False,
    home: options.Home = None,
    url: options.Url = None,
) -> None:
    """Save the world as a run left it."""
    with Soundstage(url, home=home) as stage, stage.fork(run_id, at_step, carry_on=False) as env:
        names = env.save_template(name, description=description, public=public, replace=replace)
    output.print(plain(f"Saved {', '.join(names)}"), soft_wrap=True)


@app.command()
def export(
    name: Annotated[str, Argument(help="A template of one service, such as company/slack.")],
    out: Annotated[Path | None, Option(dir_okay=False, help="The file.", show_default="standard output")] = None,
    home: options.Home = None,
    url: options.Url = None,
) -> None:
    """Write a template as a JSON seed, with its files inside, which `import seed` reads."""
    with Soundstage(url, home=home) as stage:
        seed = stage.export_template(name)
    if out:
        OutFile(out, stage.home).write(json_text(seed).encode())
    else:
        print_json(seed)
