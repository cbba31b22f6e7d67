"""The open connections over which an app receives a service's events."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager

from soundstage_replicas.store.service import Event

Stream = Callable[[Event, int], Awaitable[None]]  # takes the attempt from 0, and returns once it is acknowledged


class Streams:
    def __init__(self) -> None:
        self._open: dict[tuple[str, str], list[Stream]] = {}

    @contextmanager
    def attach(self, environment_id: str, service: str, send: Stream) -> Iterator[None]:
        """During the block, the service's events for the app go to this stream, or to another that is attached."""
        key = environment_id, service
        self._open.setdefault(key, []).append(send)
        try:
            yield
        finally:
            self._open[key].remove(send)
            if not self._open[key]:
                del self._open[key]

    def of(self, environment_id: str, service: str) -> Sequence[Stream]:
        """Oldest first."""
        return self._open.get((environment_id, service), ())
