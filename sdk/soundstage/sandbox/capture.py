"""Collecting a command's output in bounded memory."""

import os
import threading
from typing import Self

# Unsealed, a process that the command left behind may hold the pipe open.
LINGER_SECONDS = 1


class Capture:
    """A pipe that keeps the start and the end of what is written to it, `limit` bytes in all. Pass it as `stdout`."""

    def __init__(self, limit: int) -> None:
        self._head_limit, self._tail_limit = limit - limit // 2, limit // 2
        self._head, self._tail = bytearray(), bytearray()
        self._dropped = 0

    def __enter__(self) -> Self:
        reading, self._writing = os.pipe()
        self._reader = threading.Thread(target=self._drain, args=(reading,), daemon=True)
        self._reader.start()
        return self

    def __exit__(self, *exception: object) -> None:
        os.close(self._writing)
        self._reader.join(LINGER_SECONDS)

    def fileno(self) -> int:
        return self._writing

    @property
    def truncated(self) -> bool:
        return self._dropped > 0

    @property
    def text(self) -> str:
        gap = f"\n[{self._dropped} bytes left out]\n" if self._dropped else ""
        return (self._head + gap.encode() + self._tail).decode(errors="replace")

    def _drain(self, reading: int) -> None:
        with open(reading, "rb", buffering=0) as pipe:
            while chunk := pipe.read(65536):
                room = self._head_limit - len(self._head)
                self._head += chunk[:room]
                self._tail += chunk[room:]
                excess = max(0, len(self._tail) - self._tail_limit)
                del self._tail[:excess]
                self._dropped += excess
