"""`soundstage export`."""

from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from typer import Option

from soundstage import Soundstage
from soundstage.cli import options
from soundstage.cli.out_files import OutFile
from soundstage.cli.output import output
from soundstage.pages.text import plain
from soundstage_proxy.control.messages.runs import RunResult
from soundstage_proxy.control.messages.steps import StepInfo
from soundstage_proxy.web.scrubbing import Scrubber
from soundstage_replicas.errors import NotFound


class Format(StrEnum):
    HAR = "har"
    FLOWS = "flows"
    HTML = "html"


def export(
    kind: Annotated[Format, Option("--format", help="HAR, mitmproxy's flows, or one self-contained page.")],
    out: Annotated[Path, Option(help="The file to write.")],
    run_id: options.RunId = "last",
    home: options.Home = None,
    url: options.Url = None,
) -> None:
    """Write a run to a file that can be passed on: it holds no credential."""
    with Soundstage(url, home=home) as stage:
        run = stage.find_run(run_id)
        result, steps = run.result(), run.steps()
        scrubber = Scrubber(result.environment_id, _proxy_credentials(stage, result.environment_id), steps)
    OutFile(out, stage.home).write(_writer(kind)(scrubber.message(result), [scrubber.step(step) for step in steps]))
    output.print(plain(f"Wrote {out}. Steps: {len(steps):,}"), soft_wrap=True)


def _proxy_credentials(stage: Soundstage, environment_id: str) -> list[str]:
    try:
        proxy = urlsplit(stage.find_environment(environment_id).proxy_url)
    except NotFound:  # it is closed, so they open nothing
        return []
    return [part for part in (proxy.username, proxy.password) if part]


def _writer(kind: Format) -> Callable[[RunResult, list[StepInfo]], bytes]:
    if kind is Format.HTML:
        from soundstage.pages.run_page import render_run

        return lambda result, steps: render_run(result, steps).encode()
    from soundstage_proxy.web.exports import to_flows, to_har

    return to_har if kind is Format.HAR else to_flows
