"""Writing a results folder, and carrying on in one."""

import json
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Literal

from filelock import FileLock, Timeout

from soundstage.bench.outcomes import (
    OUTCOMES_FILE,
    REPORT_FILE,
    REVEALING,
    RUNS_FOLDER,
    SETTINGS_FILE,
    SUMMARY_FILE,
    Outcome,
    Settings,
    edited,
    read_results,
)
from soundstage_replicas.errors import BadInput
from soundstage_replicas.store.contents import write_stored

LOCK_FILE = ".lock"

Earlier = Literal["refuse", "resume", "overwrite"]


@dataclass
class Recording:
    done: set[tuple[str, int]]  # the tasks and trials that need not run again
    _file: IO[bytes]
    _folder: Path
    _settings: Settings

    def add(self, outcome: Outcome) -> None:
        if outcome.grader is not None and outcome.grader != self._settings.grader:
            self._note_grader(outcome.grader)
        self._file.write(outcome.model_dump_json().encode() + b"\n")
        self._file.flush()

    def _note_grader(self, version: int) -> None:
        """Only its verdicts tell the version of a remote server, or of a Ray node."""
        if self._settings.grader is not None:
            raise _mixing(self._folder, f"grader was {self._settings.grader} and is {version}")
        self._settings.options["grader"] = version
        _write_settings(self._folder, self._settings)


@contextmanager
def recording(folder: Path, settings: Settings, earlier: Earlier) -> Iterator[Recording]:
    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(folder / LOCK_FILE, timeout=0))
            done = _already_done(folder, settings, earlier)
            if done and settings.grader is None:
                settings.options["grader"] = read_results(folder)[0].grader
            _write_settings(folder, settings)
            file = stack.enter_context((folder / OUTCOMES_FILE).open("a+b"))
            for stale in SUMMARY_FILE, REPORT_FILE:  # they would pass for the results of an interrupted bench
                (folder / stale).unlink(missing_ok=True)
            file.seek(0)
            file.truncate(file.read().rfind(b"\n") + 1)  # an interruption may have cut the last line short
        except Timeout:
            raise BadInput(f"another bench is writing to {folder}") from None
        except OSError as error:
            raise BadInput(f"cannot write to {folder}: {error.strerror}") from None
        yield Recording(done, file, folder, settings)


def _write_settings(folder: Path, settings: Settings) -> None:
    write_stored(folder / SETTINGS_FILE, settings.model_dump_json(indent=2).encode())


def _mixing(folder: Path, differences: str) -> BadInput:
    return BadInput(f"{folder} holds results with other settings ({differences}); restore them or change --out")


def _already_done(folder: Path, settings: Settings, earlier: Earlier) -> set[tuple[str, int]]:
    if not (folder / SETTINGS_FILE).exists():
        for name in filter(lambda it: (folder / it).exists(), REVEALING):
            raise BadInput(f"{folder} has a {name} but no {SETTINGS_FILE}; give another --out")
        return set()
    old, outcomes = read_results(folder)
    if not outcomes:  # so there is nothing to mix up, and a misspelt model can be corrected in place
        return set()
    if earlier == "refuse":
        raise BadInput(
            f"{folder} holds results already; pass --resume to carry on with them, or --overwrite to lose them"
        )
    if earlier == "overwrite":
        (folder / OUTCOMES_FILE).unlink()
        shutil.rmtree(folder / RUNS_FOLDER, ignore_errors=True)
        return set()
    if differences := "; ".join(_differences(old, settings)):
        raise _mixing(folder, differences)
    return {(it.task, it.trial) for it in outcomes if it.scored}


def _differences(earlier: Settings, later: Settings) -> Iterator[str]:
    old, new = _flat(earlier), _flat(later)
    if new["trials"] >= old["trials"]:
        old["trials"] = new["trials"]
    if None in (earlier.grader, later.grader):
        old["grader"] = new["grader"]
    if earlier.format == 1:
        new.pop("script_digest", None)
    for name in {**old, **new}:
        if old.get(name) != new.get(name):
            yield f"{name} was {json.dumps(old.get(name))} and is {json.dumps(new.get(name))}"
    for what, tasks in (
        ("file", edited(earlier.task_digests, later.task_digests)),
        ("world", edited(earlier.world_digests, later.world_digests)),
    ):
        if tasks:
            yield f"the {what} of {tasks[0]}{f' and of {len(tasks) - 1} more' * (len(tasks) > 1)} has changed"


def _flat(settings: Settings) -> dict[str, Any]:
    options = settings.model_dump(mode="json")["options"]
    implied = {
        "sealed": options.get("sealed") is not False,
        "closed_world": bool(options.get("closed_world")),
        "grader": settings.grader,
        "suite_digest": settings.suite_digest,
    }
    return {"suite": settings.suite, "agent": settings.agent, **options, **implied}
