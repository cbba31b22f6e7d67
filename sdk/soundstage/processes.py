"""Running a process to its end."""

import os
import subprocess
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import psutil


def run_process(
    command: Sequence[str | os.PathLike[str]],
    on_start: Callable[["subprocess.Popen[Any]"], None],
    *,
    input: str | bytes | None = None,
    capture_output: bool = False,
    timeout: float | None = None,
    check: bool = False,
    **options: Any,
) -> "subprocess.CompletedProcess[Any]":
    """As `subprocess.run`, except that a timeout or an interrupt also ends what the command has started."""
    if input is not None:
        options["stdin"] = subprocess.PIPE
    if capture_output:
        options.update(stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    with subprocess.Popen(command, **options) as process:
        try:
            on_start(process)
            stdout, stderr = process.communicate(input, timeout)
        except BaseException:
            # A process group would do this too, but would take the command off its terminal.
            _kill_descendants(process.pid)
            process.kill()
            raise
    done = subprocess.CompletedProcess(command, process.returncode, stdout, stderr)
    if check:
        done.check_returncode()
    return done


def _kill_descendants(pid: int) -> None:
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        parent.suspend()  # or it could start the next command of its script
        for child in parent.children(recursive=True):
            with suppress(psutil.Error):
                child.kill()
