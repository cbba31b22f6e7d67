"""Running a process to its end."""

import os
import subprocess
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import psutil

from soundstage.sandbox.cancelling import cancellable

Completed = subprocess.CompletedProcess[Any]

TIMED_OUT, INTERRUPTED = 124, 130  # as a shell has them


def as_shell_code(return_code: int) -> int:
    return return_code if return_code >= 0 else 128 - return_code


def run_process(
    command: Sequence[str | os.PathLike[str]],
    on_start: Callable[["subprocess.Popen[Any]"], None],
    *,
    input: str | bytes | None = None,
    capture_output: bool = False,
    timeout: float | None = None,
    **options: Any,
) -> Completed:
    """As `subprocess.run`, except that a timeout or an interrupt also ends what the command has started."""
    if input is not None:
        options["stdin"] = subprocess.PIPE
    if capture_output:
        options.update(stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    with subprocess.Popen(command, **options) as process:
        try:
            on_start(process)
            with cancellable(partial(_kill, process)):
                stdout, stderr = process.communicate(input, timeout)
        except BaseException:
            _kill(process)
            raise
    return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)


def _kill(process: "subprocess.Popen[Any]") -> None:
    """With its descendants. A process group would do this too, but would take the command off its terminal."""
    if process.returncode is None:
        with suppress(psutil.Error):
            parent = psutil.Process(process.pid)
            parent.suspend()  # or it could start the next command of its script
            for child in parent.children(recursive=True):
                with suppress(psutil.Error):
                    child.kill()
        process.kill()
