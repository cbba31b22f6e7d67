"""Writing a results folder, and carrying on in one."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from filelock import FileLock, Timeout

from soundstage.bench.outcomes import OUTCOMES_FILE, REVEALING, SETTINGS_FILE, Outcome, Settings, read_results
from soundstage_replicas.errors import BadInput
from soundstage_replicas.store.contents import write_whole

LOCK_FILE = ".lock"


@dataclass
class Recording:
    done: set[tuple[str, int]]  # the tasks and trials that need not run again
    _file: IO[bytes]

    def add(self, outcome: Outcome) -> None:
        self._file.write(outcome.model_dump_json().encode() + b"\n")
        self._file.flush()


@contextmanager
def recording(folder: Path, settings: Settings) -> Iterator[Recording]:
    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(folder / LOCK_FILE, timeout=0))
            done = _resume(folder, settings)
            write_whole(folder / SETTINGS_FILE, settings.model_dump_json(indent=2).encode())
            file = stack.enter_context((folder / OUTCOMES_FILE).open("a+b"))
            file.seek(0)
            file.truncate(file.read().rfind(b"\n") + 1)  # an interruption may have cut the last line short
        except Timeout:
            raise BadInput(f"another bench is writing to {folder}") from None
        except OSError as error:
            raise BadInput(f"cannot write to {folder}: {error.strerror}") from None
        yield Recording(done, file)


def _resume(folder: Path, settings: Settings) -> set[tuple[str, int]]:
    if not (folder / SETTINGS_FILE).exists():
        for name in filter(lambda it: (folder / it).exists(), REVEALING):
            raise BadInput(f"{folder} has a {name} but no {SETTINGS_FILE}; give another --out")
        return set()
    earlier, outcomes = read_results(folder)
    # With no outcome there is nothing to mix up, so a misspelt model can be corrected in place.
    if outcomes and (differences := _differences(_flat(earlier), _flat(settings))):
        raise BadInput(f"{folder} holds results with other settings ({differences}); restore them or change --out")
    return {(it.task, it.trial) for it in outcomes if it.status != "provider_error"}


def _flat(settings: Settings) -> dict[str, Any]:
    options = settings.model_dump(mode="json")["options"]
    return {"suite": settings.suite, "agent": settings.agent, **options, "sealed": options.get("sealed") is not False}


def _differences(old: dict[str, Any], new: dict[str, Any]) -> str:
    names = (name for name in {**old, **new} if old.get(name) != new.get(name))
    return "; ".join(f"{name} was {json.dumps(old.get(name))} and is {json.dumps(new.get(name))}" for name in names)
