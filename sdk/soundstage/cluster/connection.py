"""Joining a cluster. Left to itself, Ray tries a wrong address for minutes."""

import logging
import os
import signal
import socket
import subprocess
import sys
import threading
from urllib.parse import urlsplit

from soundstage.client.extras import needing
from soundstage_replicas.errors import BadInput, SoundstageError, Unreachable

with needing("ray"):
    import ray

AUTO = "auto"
DIAL_SECONDS, TRIAL_SECONDS = 5, 20

_joining = threading.Lock()


def join(address: str) -> None:
    """The connection lasts as long as the process, which keeps the workers warm. One that the caller made is used."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    with _joining:
        if address != AUTO:
            _dial(address)
        if not ray.is_initialized():
            _try_joining(address)
            _connect(address)


def _dial(address: str) -> None:
    try:
        parts = urlsplit(f"//{address}")
        if not (parts.hostname and parts.port) or parts.netloc != address:
            raise ValueError
        socket.create_connection((parts.hostname, parts.port), DIAL_SECONDS).close()
    except ValueError:
        raise BadInput(f"a Ray address is `auto` or the head's HOST:PORT, such as head:6379; not {address!r}") from None
    except OSError as error:
        raise Unreachable(f"no Ray cluster answers at {address}: {error.strerror or error}") from None


def _try_joining(address: str) -> None:
    """In a process of its own, because Ray's call cannot be given up. A quick refusal is for `_connect` to report."""
    command = [sys.executable, "-P", "-c", "import ray, sys; ray.init(sys.argv[1])", address]
    try:
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=TRIAL_SECONDS)
    except subprocess.TimeoutExpired:
        advice = "give the head's own port, 6379 by default, and run this on one of its nodes"
        raise Unreachable(f"no Ray cluster answers at {address}: {advice}") from None


def _connect(address: str) -> None:
    on_termination = signal.getsignal(signal.SIGTERM)
    try:
        # Ray would print the workers' output on ours, which may be JSON.
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, RuntimeError, ray.exceptions.RayError) as error:
        raise SoundstageError(f"cannot join the Ray cluster at {address}: {error.__cause__ or error}") from None
    finally:
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, on_termination)  # Ray puts its own in place
