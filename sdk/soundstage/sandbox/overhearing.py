"""Hearing what a command prints, without changing where that goes."""

import os
import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal

from soundstage.sandbox.processes import Completed
from soundstage_proxy.control.messages.runs import MAX_ANSWER

# Unsealed, a process that the command left behind may hold the pipe open.
LINGER_SECONDS = 2

Stream = Literal["stdout", "stderr"]
Runner = Callable[..., Completed]


def run_overheard(run: Runner, stream: Stream, hear: Callable[[str], None], /, **options: Any) -> Completed:
    """Call `run` with the options of `subprocess.run`. `hear` gets the output, even if the command is cut short."""
    if options.get("capture_output") or options.get(stream) == subprocess.PIPE:
        return _run_captured(run, stream, hear, options)
    heard = bytearray()
    reading, writing = os.pipe()
    copier = threading.Thread(target=_copy, args=(reading, destination(stream, options), heard), daemon=True)
    copier.start()
    try:
        return run(**{**options, stream: writing})
    finally:
        os.close(writing)
        copier.join(LINGER_SECONDS)
        hear(_text(bytes(heard)))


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


def _copy(source: int, sink: int | None, heard: bytearray) -> None:
    with open(source, "rb", buffering=0) as pipe:
        while chunk := pipe.read(65536):
            heard += chunk
            del heard[:-MAX_ANSWER]
            if sink is not None:
                with suppress(OSError), open(sink, "wb", closefd=False) as out:
                    out.write(chunk)


def _text(output: str | bytes) -> str:
    text = output if isinstance(output, str) else output.decode(errors="replace")
    return text[-MAX_ANSWER:].replace("\0", "")
