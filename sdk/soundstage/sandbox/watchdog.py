"""Ending what an unsealed command has started: when the command ends, and also if we are killed.

Its processes are known by a variable that they inherit. Run as a program, this is the process that outlives us.
"""

import os
import subprocess
import sys
import uuid
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import Any, Self

MARK = "SOUNDSTAGE_COMMAND_ID"


class Watch:
    """Give the command `variables`, and call `note` once it has started."""

    def __init__(self) -> None:
        self._mark = uuid.uuid4().hex
        self.variables = {MARK: self._mark}

    def __enter__(self) -> Self:
        _tell(f"{self._mark} 0")
        return self

    def __exit__(self, *exception: object) -> None:
        _kill({self._mark: 0})
        _tell(f"{self._mark} ended")

    def note(self, pid: int) -> None:
        _tell(f"{self._mark} {pid}")


def _tell(line: str) -> None:
    with suppress(BrokenPipeError):
        if pipe := _watchdog(os.getpid()).stdin:
            pipe.write(f"{line}\n".encode())


@cache
def _watchdog(owner: int) -> "subprocess.Popen[Any]":
    streams: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    variables = {name: value for name, value in os.environ.items() if name != MARK}
    command = [sys.executable, "-P", __file__]
    return subprocess.Popen(command, bufsize=0, cwd="/", env=variables, start_new_session=True, **streams)


def _kill(commands: dict[str, int]) -> None:
    """By mark and by process id, with their descendants, which may have cleared their variables."""
    import psutil

    seen: set[psutil.Process] = set()
    while found := set(_processes_of(commands)) - seen:  # stopped first, or they could start others
        for process in found:
            with suppress(psutil.Error):
                process.suspend()
        seen |= found
    for process in seen:
        with suppress(psutil.Error):
            process.kill()


def _processes_of(commands: dict[str, int]) -> Iterable[Any]:
    import psutil

    for pid in filter(None, psutil.pids()):
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if pid in commands.values() or process.environ().get(MARK) in commands:
                yield from (process, *process.children(recursive=True))


def _watch() -> None:
    running: dict[str, int] = {}
    for mark, news in map(str.split, sys.stdin):
        if news == "ended":
            running.pop(mark, None)
        else:
            running[mark] = int(news)
    if running:
        _kill(running)


if __name__ == "__main__":
    _watch()
