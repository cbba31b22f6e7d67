"""Stopping the commands that a blocking call is waiting for, from another thread."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Result = TypeVar("Result")

_current: "ContextVar[Cancellation | None]" = ContextVar("cancellation", default=None)


class Cancelled(BaseException):
    """As with an interrupt, an agent's own `except Exception` must not swallow it."""


class Cancellation:
    def __init__(self) -> None:
        self.is_set = False
        self._stops: list[Callable[[], object]] = []
        self._lock = threading.Lock()

    def run(self, work: Callable[[], Result]) -> Result:
        """Do some work that `cancel` can cut short."""
        if self.is_set:
            raise Cancelled
        token = _current.set(self)
        try:
            return work()
        finally:
            _current.reset(token)

    def cancel(self) -> bool:
        """Gives whether anything was there to stop."""
        with self._lock:
            self.is_set = True
            for stop in self._stops:
                stop()
            return bool(self._stops)


@contextmanager
def cancellable(stop: Callable[[], object]) -> Iterator[None]:
    """If the work that this block is a part of is cancelled, `stop` is called and the block raises Cancelled."""
    cancellation = _current.get() or Cancellation()
    with cancellation._lock:
        if cancellation.is_set:
            raise Cancelled
        cancellation._stops.append(stop)
    try:
        yield
    finally:
        with cancellation._lock:
            cancellation._stops.remove(stop)
    if cancellation.is_set:
        raise Cancelled
