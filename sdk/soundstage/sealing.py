"""Running a command where it can reach only the proxy, and cannot read its answers."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from pathlib import Path
from typing import Any

from soundstage import hiding, relay, sandbox
from soundstage.processes import run_process
from soundstage.seal import Failure, Plan
from soundstage_replicas.errors import SoundstageError

_START = "import sys; sys.path.append(sys.argv[1]); from seal.launcher import main; main(int(sys.argv[2]))"


def run_sealed(
    command: Sequence[str | os.PathLike[str]],
    variables: Mapping[str, str],
    routes: relay.Routes,
    home: Path,
    hide: Iterable[Path] | None,
    on_launch: Callable[["subprocess.Popen[Any]"], None] = lambda launcher: None,
    while_running: relay.WhileOpen = lambda network: nullcontext(),
    **options: Any,
) -> "subprocess.CompletedProcess[Any]":
    """As `subprocess.run`, with its options."""
    if sys.platform != "linux":
        raise sandbox.CannotSeal("cannot seal the command: that needs Linux")
    working_folder = Path(options.get("cwd") or ".").resolve(strict=True)
    workspace = working_folder if working_folder.parent == sandbox.workspaces(home).resolve() else None
    read_only = hiding.read_only_paths(working_folder)
    hidden = [] if hide is None else hiding.hidden_paths(home, hide, None if workspace else working_folder)
    words = [os.fsdecode(word) for word in ([command] if isinstance(command, str) else command)]
    check = options.pop("check", False)
    with ExitStack() as stack:
        stack.callback(_reclaim_terminal)
        report = stack.enter_context(tempfile.TemporaryFile())

        def while_open(network: relay.Network) -> AbstractContextManager[None]:
            return nullcontext() if os.fstat(report.fileno()).st_size else while_running(network)

        link = stack.enter_context(relay.relaying(routes, while_open))
        plan = Plan(
            command=["/bin/sh", "-c", *words] if options.pop("shell", False) else words,
            variables=dict(variables),
            hidden=[str(it) for it in hidden],
            read_only=[str(it) for it in read_only],
            pinned=[str(it) for it in hiding.parents_of([home, *read_only])],
            client_files=str(sandbox.client_files(home).resolve()),
            workspace=str(workspace) if workspace else None,
            name_server=relay.NAME_SERVER,
            listeners=list(routes),
            link=link,
            report=report.fileno(),
        )
        done = _launch(plan, on_launch, options)
        report.seek(0)
        if written := report.read():
            raise _error(json.loads(written), words[0])
    done.args = command
    if check:
        done.check_returncode()
    return done


def _reclaim_terminal() -> None:
    """Take the terminal back from a command that has ended, and drop any keystrokes that it forged for the shell."""
    import termios  # Windows lacks it

    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTTOU])
    with suppress(OSError, termios.error), Path("/dev/tty").open("rb", buffering=0) as terminal:
        try:
            os.killpg(os.tcgetpgrp(terminal.fileno()), 0)
        except ProcessLookupError:
            os.tcsetpgrp(terminal.fileno(), os.getpgrp())
        if os.tcgetpgrp(terminal.fileno()) == os.getpgrp():
            termios.tcflush(terminal, termios.TCIFLUSH)
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _launch(
    plan: Plan, on_launch: Callable[["subprocess.Popen[Any]"], None], options: dict[str, Any]
) -> "subprocess.CompletedProcess[Any]":
    with tempfile.TemporaryFile() as plan_file:
        plan_file.write(json.dumps(plan).encode())
        plan_file.seek(0)
        launcher = [sys.executable, "-I", "-S", "-c", _START, str(Path(__file__).parent), str(plan_file.fileno())]
        descriptors = (*options.pop("pass_fds", ()), plan_file.fileno(), plan["link"], plan["report"])
        try:
            return run_process(
                launcher, on_launch, env=sandbox.inheritable_variables(), pass_fds=descriptors, **options
            )
        except subprocess.TimeoutExpired as error:
            error.cmd = plan["command"]
            raise


def _error(failure: Failure, program: str) -> Exception:
    if failure["culprit"] == "command":
        return OSError(failure["errno"], failure["message"], program)
    kind = sandbox.CannotSeal if failure["culprit"] == "machine" else SoundstageError
    return kind(f"cannot seal the command ({failure['message']})")
