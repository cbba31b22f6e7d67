"""Telling `prune` that bytes are being stored which no record or step names yet."""

import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from pathlib import Path

from filelock import FileLock, Timeout

_CLOCK_SLACK_SECONDS = 2  # a file system's clock can be this coarse

_current: ContextVar["Claim | None"] = ContextVar("claim", default=None)


class Claim:
    """Around work that stores bytes and then names them. It costs nothing until the first are stored."""

    def __enter__(self) -> None:
        self._markers: ExitStack | None = None
        self._outer = _current.set(self)

    def __exit__(self, *exception: object) -> None:
        _current.reset(self._outer)
        if self._markers:
            self._markers.close()

    def _mark(self, folder: Path) -> None:
        if self._markers is None:
            markers = ExitStack()
            markers.enter_context(_marker(folder))
            self._markers = markers


def note_storing(folder: Path) -> None:
    """Leave a marker in the folder until the current claim ends, if there is one."""
    if claim := _current.get():
        claim._mark(folder)


def unclaimed_before(folder: Path) -> float:
    """The time before which all that was stored has been named, or given up."""
    began = [time.time()]
    for path in folder.glob("*"):
        try:
            with FileLock(path, timeout=0):  # its process has died
                path.unlink(missing_ok=True)
        except Timeout:
            began.append(float(path.name.partition("-")[0]) - _CLOCK_SLACK_SECONDS)
    return min(began)


@contextmanager
def _marker(folder: Path) -> Iterator[None]:
    path = folder / f"{time.time():.6f}-{uuid.uuid4().hex}"
    with FileLock(path, thread_local=False):
        try:
            yield
        finally:
            path.unlink(missing_ok=True)
