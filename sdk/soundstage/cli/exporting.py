"""`soundstage export`."""

import json
import os
from collections.abc import Callable, Iterable
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from soundstage import Soundstage
from soundstage.bench.outcomes import REVEALING, SETTINGS_FILE, read_results
from soundstage.cli import options
from soundstage.cli.out_files import OutFile
from soundstage.cli.output import errors, output
from soundstage.client.scrubbing import scrubber_for
from soundstage.pages.text import plain
from soundstage_proxy.control.messages.runs import RunResult
from soundstage_proxy.control.messages.steps import StepInfo
from soundstage_replicas.errors import BadInput


class Format(StrEnum):
    HAR = "har"
    FLOWS = "flows"
    HTML = "html"
    MESSAGES = "messages"
    ATIF = "atif"


def export(
    kind: Annotated[
        Format,
        Option(
            "--format", help="HAR, mitmproxy's flows, a self-contained page, or a line of chat or ATIF for each run."
        ),
    ],
    out: Annotated[Path, Option(help="The file to write.")],
    source: Annotated[
        str, Argument(metavar="RUN|RESULTS", help="A run's id, the start of that or `last`; or a results folder.")
    ] = "last",
    min_reward: Annotated[
        float | None, Option(min=0, max=1, help="For messages and atif: only runs that earned at least this.")
    ] = None,
    home: options.Home = None,
    url: options.Url = None,
) -> None:
    """Write a run or a bench's runs to a file that can be passed on: it holds no credential."""
    is_folder = "/" in source or os.path.isfile(Path(source, SETTINGS_FILE))  # noqa: PTH113, which takes long names
    with Soundstage(url, home=home) as stage:
        if kind in (Format.MESSAGES, Format.ATIF):
            written = _write_conversations(stage, Path(source) if is_folder else source, kind, min_reward, out)
        elif is_folder or min_reward is not None:
            raise BadInput("a results folder and --min-reward go only with the formats messages and atif")
        else:
            written = _write_steps(stage, source, kind, out)
    (errors if str(out) == "/dev/stdout" else output).print(plain(f"Wrote {out}. {written}"), soft_wrap=True)


def _write_steps(stage: Soundstage, run_id: str, kind: Format, out: Path) -> str:
    run = stage.find_run(run_id)
    result, steps = run.result(), run.steps()
    scrubber = scrubber_for(run, result.environment_id, steps)
    OutFile(out, stage.home).write(_writer(kind)(scrubber.message(result), [scrubber.step(step) for step in steps]))
    return f"Steps: {len(steps):,}"


def _write_conversations(
    stage: Soundstage, source: Path | str, kind: Format, min_reward: float | None, out: Path
) -> str:
    from soundstage.bench.transcripts import formats, sources

    found: Iterable[sources.Trajectory]
    if isinstance(source, Path):
        file = OutFile(out, stage.home, [source / it for it in (SETTINGS_FILE, *REVEALING)])
        found, total = sources.of_results(stage, source, min_reward), len(read_results(source)[1])
    else:
        file, found, total = OutFile(out, stage.home), [sources.of_run(stage.find_run(source), min_reward)], 1
    lines = [json.dumps(it) for it in map(formats.as_atif if kind is Format.ATIF else formats.as_messages, found)]
    if not lines:
        earning = "" if min_reward is None else f" with a reward of at least {min_reward:g}"
        raise BadInput(f"{source} has no scored run{earning}, so nothing was written")
    file.write("".join(f"{it}\n" for it in lines).encode())
    return f"Runs: {len(lines):,} of {total:,}"


def _writer(kind: Format) -> Callable[[RunResult, list[StepInfo]], bytes]:
    if kind is Format.HTML:
        from soundstage.pages.run_page import render_run

        return lambda result, steps: render_run(result, steps).encode()
    from soundstage_proxy.web.exports import to_flows, to_har

    return to_har if kind is Format.HAR else to_flows
