"""`soundstage mcp`."""

import signal
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from queue import SimpleQueue
from typing import Annotated

import typer
from typer import Option

from soundstage import BadInput, Environment, Soundstage
from soundstage.cli import options
from soundstage.cli.out_files import OutFile, files_of
from soundstage.cli.output import errors, json_text
from soundstage.cli.report import print_report


def mcp(
    templates: options.Templates = None,
    expect: options.Expect = None,
    task: options.Task = None,
    user: options.User = None,
    seed: options.Seed = 0,
    now: options.Now = None,
    strict_auth: options.StrictAuth = False,
    existing: Annotated[
        str | None, Option("--env", metavar="ID", help="An open environment at --url, in place of a new one.")
    ] = None,
    max_output: Annotated[int, Option(min=100, help="The most characters of a body in one tool result.")] = 20_000,
    out: Annotated[Path | None, Option(dir_okay=False, help="A file for the result, as JSON.")] = None,
    home: options.Home = None,
    url: options.Url = None,
) -> None:
    """Serve an environment to an MCP client over stdio. When the client leaves, end the run and grade it.

    Exits with 1 for a failed grade, 2 for a fault of set-up, and otherwise 0.
    """
    if existing and not url:
        raise BadInput("--env needs the --url of the server that holds it")
    if existing and any((templates, task, user, seed, now, strict_auth)):
        raise BadInput("--env takes an environment as it is, so it goes with no option that describes a new one")
    from soundstage.integrations.mcp import build_server

    with (
        Soundstage(url, home=home) as stage,
        _joined(stage, existing, expect)
        if existing
        else stage.environment(
            *templates or (), task=task, spec=expect, user=user, seed=seed, now=now, strict_auth=strict_auth
        ) as env,
    ):
        out_file = out and OutFile(out, stage.home, [expect, *files_of(env.task)])
        _until_done_or_signalled(build_server(env, max_output).run)
        env.current_run.end()
        failed = bool(expect or env.prompt) and not env.grade().passed
        if out_file:
            out_file.write(json_text(env.current_run.result()).encode())
        print_report(errors, env.current_run, verdict_last=True)
    raise typer.Exit(int(failed))


def _joined(stage: Soundstage, environment_id: str, spec: Path | None) -> AbstractContextManager[Environment]:
    """Someone else's environment, with a run of our own. It stays open afterwards."""
    env = stage.find_environment(environment_id)
    env.start_run(spec)
    return nullcontext(env)


def _until_done_or_signalled(serve: Callable[[], None]) -> None:
    """The SDK's read of stdin cannot be cancelled, so it gets a thread that can be left behind.

    The handlers stay, because a client that has closed stdin may send SIGTERM while the run is being graded.
    """
    over: SimpleQueue[None] = SimpleQueue()  # unlike an Event, safe to use in a signal handler

    def serve_and_say_so() -> None:
        try:
            serve()
        finally:
            over.put(None)

    for ending in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        signal.signal(ending, lambda *_: over.put(None))
    threading.Thread(target=serve_and_say_so, name="mcp", daemon=True).start()
    over.get()
