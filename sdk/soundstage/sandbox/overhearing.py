"""Hearing what a command prints, without changing where that goes."""

import os
import signal
import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, BinaryIO, Literal

from soundstage.sandbox.processes import Completed
from soundstage_replicas.grading.checks import MAX_ANSWER, kept_answer

# Unsealed, a process that the command left behind may hold the pipe open.
LINGER_SECONDS = 2
MAX_BYTES = {"stdout": 4 * MAX_ANSWER, "stderr": 100_000}  # a character can take four

Stream = Literal["stdout", "stderr"]
Runner = Callable[..., Completed]


def run_overheard(run: Runner, stream: Stream, hear: Callable[[str], None], /, **options: Any) -> Completed:
    """Call `run` with the options of `subprocess.run`. `hear` gets the output, even if the command is cut short."""
    if options.get("capture_output") or options.get(stream) == subprocess.PIPE:
        return _run_captured(run, stream, hear, options)
    heard, sink = _Heard(MAX_BYTES[stream]), destination(stream, options)
    reading, writing = _terminal_like(sink) if sink is not None and os.isatty(sink) else os.pipe()
    copier = threading.Thread(target=_copy, args=(reading, sink, heard), daemon=True)
    copier.start()
    try:
        return run(**{**options, stream: writing})
    finally:
        os.close(writing)
        copier.join(LINGER_SECONDS)
        hear(heard.text)


def read_answer(output: BinaryIO) -> str:
    """As if a command had printed it."""
    heard = _Heard(MAX_BYTES["stdout"])
    while chunk := output.read(65536):
        heard.add(chunk)
    return heard.text


def destination(stream: Stream, options: dict[str, Any]) -> int | None:
    """The descriptor that a stream goes to, if it has one of its own."""
    given = options.get(stream)
    if given is None:
        return 1 if stream == "stdout" else 2
    descriptor = given if isinstance(given, int) else given.fileno()
    return descriptor if descriptor >= 0 else None


def _run_captured(run: Runner, stream: Stream, hear: Callable[[str], None], options: dict[str, Any]) -> Completed:
    try:
        done = run(**options)
    except subprocess.TimeoutExpired as error:
        hear(_text(getattr(error, stream) or ""))
        raise
    hear(_text(getattr(done, stream)))
    return done


@dataclass
class _Heard:
    limit: int
    data: bytearray = field(default_factory=bytearray)
    was_cut: bool = False

    def add(self, chunk: bytes) -> None:
        self.data += chunk.replace(b"\0", b"")
        self.was_cut |= bool(self.data[: -self.limit].strip())
        del self.data[: -self.limit]

    @property
    def text(self) -> str:
        return kept_answer(self.data.decode(errors="replace"), was_cut=self.was_cut)


def _terminal_like(terminal: int) -> tuple[int, int]:
    """In place of a pipe, so that the command still finds a terminal there. It passes on each byte as it is."""
    import termios  # Windows lacks it

    reading, writing = os.openpty()
    modes = termios.tcgetattr(terminal)
    modes[1] &= ~termios.OPOST
    termios.tcsetattr(writing, termios.TCSANOW, modes)
    termios.tcsetwinsize(writing, termios.tcgetwinsize(terminal))
    return reading, writing


def _copy(source: int, sink: int | None, heard: _Heard) -> None:
    # A command may have been given the terminal, which puts us in the background. And a closed one is an error to read.
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTTOU])
    with open(source, "rb", buffering=0) as pipe, suppress(OSError):
        while chunk := pipe.read(65536):
            heard.add(chunk)
            if sink is not None:
                with suppress(OSError), open(sink, "wb", closefd=False) as out:
                    out.write(chunk)


def _text(output: str | bytes) -> str:
    return kept_answer((output if isinstance(output, str) else output.decode(errors="replace")).replace("\0", ""))
