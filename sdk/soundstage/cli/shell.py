"""`soundstage shell`, through which the TypeScript SDK gets a sealed executor. Each message is a line of JSON."""

import json
import signal
import sys
import threading
from contextlib import suppress
from dataclasses import asdict
from queue import SimpleQueue
from typing import Any

from soundstage import BashExecutor, Soundstage, SoundstageError


def shell() -> None:
    """Read an executor's settings, and then run each piece of code that follows. Closing the input ends it at once."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    messages: SimpleQueue[dict[str, Any]] = SimpleQueue()
    with suppress(KeyboardInterrupt):
        threading.Thread(target=_read, args=(messages,), daemon=True).start()
        settings = messages.get()
        try:
            with Soundstage(settings.pop("url"), settings.pop("key", None)) as stage:
                env = stage.find_environment(settings.pop("environment"))
                with BashExecutor(env, sealed=True, **settings) as bash:
                    while True:
                        _reply(asdict(bash.execute(**messages.get())))
        except SoundstageError as error:
            _reply({"error": type(error).__name__, "message": str(error)})


def _read(messages: "SimpleQueue[dict[str, Any]]") -> None:
    # Not `sys.stdin`, whose lock this thread would hold while Python shuts down.
    with open(sys.stdin.fileno(), "rb", closefd=False) as lines:
        for line in lines:
            messages.put(json.loads(line))
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)


def _reply(message: dict[str, Any]) -> None:
    print(json.dumps(message), flush=True)
