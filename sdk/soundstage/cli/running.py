"""`soundstage run`."""

import subprocess
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from soundstage import BadInput, Environment, Soundstage
from soundstage.cli import options
from soundstage.cli.out_files import OutFile, files_of
from soundstage.cli.output import errors, json_text, plain, print_json
from soundstage.cli.report import print_report
from soundstage.sandbox.processes import INTERRUPTED, TIMED_OUT, as_shell_code


def run(
    command: Annotated[list[str], Argument(metavar="-- COMMAND...", help="The agent and its arguments.")],
    templates: options.Templates = None,
    expect: options.Expect = None,
    task: options.Task = None,
    allow: options.Allow = None,
    share: options.Share = None,
    variables: options.Variables = None,
    hide: options.Hide = None,
    sealed: options.Sealed = None,
    timeout: Annotated[float | None, Option(min=0, max=1e6, help="Seconds until the command is killed.")] = None,
    user: options.User = None,
    seed: options.Seed = 0,
    now: options.Now = None,
    strict_auth: options.StrictAuth = False,
    out: Annotated[Path | None, Option(dir_okay=False, help="A file for the result, as JSON.")] = None,
    as_json: options.AsJson = False,
    home: options.Home = None,
    url: options.Url = None,
) -> None:
    """Run a command against a new environment, then show its steps, diff and verdict.

    Exits with 0 for a pass, 1 for a failed grade or command, and 2 for a fault of set-up.
    """
    with (
        Soundstage(url, home=home) as stage,
        stage.environment(
            *templates or (), task=task, spec=expect, user=user, seed=seed, now=now, strict_auth=strict_auth
        ) as env,
    ):
        named = [word.partition("=")[2] if word.startswith("-") else word for word in command]
        out_file = out and OutFile(out, stage.home, [expect, *files_of(env.task), *named])
        exit_code = _launch(
            env,
            command,
            allow=allow or [],
            share=share or [],
            hide=hide or [],
            variables=options.read_variables(variables),
            sealed=sealed,
            timeout=timeout,
            stdout=sys.stderr if as_json else None,  # with --json, standard output holds the result alone
        )
        env.current_run.end([str(plain(word)) for word in env.redaction.command(command)], exit_code)
        failed = bool(expect or task) and not env.grade().passed
        result = env.current_run.result() if out or as_json else None  # the report reads its own
        if out_file:
            out_file.write(json_text(result).encode())
        if as_json:
            print_json(result)
        else:
            print_report(errors, env.current_run, verdict_last=True)
    raise typer.Exit(int(failed or exit_code != 0))


def _launch(env: Environment, command: list[str], **settings: Any) -> int:
    try:
        code = env.run(command, **settings).returncode
    except KeyboardInterrupt:
        return INTERRUPTED
    except subprocess.TimeoutExpired:
        errors.print(f"The command was killed after {settings['timeout']:g} seconds.")
        return TIMED_OUT
    except OSError as error:
        raise BadInput(f"cannot run {command[0]}: {error.strerror}") from None
    return as_shell_code(code)
