"""Hearing what a command prints, which is its answer, without changing where that goes."""

import os
import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from soundstage_proxy.control.messages.runs import MAX_ANSWER

# Unsealed, a process that the command left behind may hold the pipe open.
LINGER_SECONDS = 2

Completed = subprocess.CompletedProcess[Any]


def run_overheard(run: Callable[..., Completed], options: dict[str, Any], hear: Callable[[str], None]) -> Completed:
    """Call `run` with the options of `subprocess.run`. `hear` gets the output, even if the command is cut short."""
    if options.get("capture_output") or options.get("stdout") == subprocess.PIPE:
        return _run_captured(run, options, hear)
    heard = bytearray()
    reading, writing = os.pipe()
    copier = threading.Thread(target=_copy, args=(reading, _descriptor(options.get("stdout")), heard), daemon=True)
    copier.start()
    try:
        return run(**{**options, "stdout": writing})
    finally:
        os.close(writing)
        copier.join(LINGER_SECONDS)
        hear(_text(bytes(heard)))


def _run_captured(run: Callable[..., Completed], options: dict[str, Any], hear: Callable[[str], None]) -> Completed:
    try:
        done = run(**options)
    except (subprocess.TimeoutExpired, subprocess.CalledProcessError) as error:
        hear(_text(error.stdout or ""))
        raise
    hear(_text(done.stdout))
    return done


def _descriptor(stdout: Any) -> int | None:
    if stdout is None:
        return 1
    return None if stdout == subprocess.DEVNULL else stdout if isinstance(stdout, int) else stdout.fileno()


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
