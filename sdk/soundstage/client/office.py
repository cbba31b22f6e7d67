"""The suite `office`, which is generated into the data folder when it is first used."""

import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from soundstage_replicas.store.contents import writing_to

OFFICE = "office"

_DIGEST_FILE = ".digest"


def office_folder(home: Path) -> Path:
    """It appears whole or not at all. A process that asks while another builds it waits for that one."""
    from soundstage_seeds.families import office  # slow to import, and hidden inside the seal

    folder = home / "suites" / re.sub(r"[^\w.-]", "_", f"{OFFICE}-{office.edition()}")
    if not folder.is_dir():
        with writing_to(folder.parent):
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            folder.parent.mkdir(exist_ok=True)
            with _waiting_for(FileLock(folder.with_name(f".{OFFICE}.lock"))):
                if not folder.is_dir():
                    _build(folder)
    return folder


def office_digest(folder: Path) -> str:
    """The hash of the tasks and seeds that were generated there."""
    return (folder / _DIGEST_FILE).read_text(encoding="utf-8")


@contextmanager
def _waiting_for(lock: BaseFileLock) -> Iterator[None]:
    try:
        lock.acquire(timeout=0)
    except Timeout:
        print(f"Waiting for another process to build the suite {OFFICE}.", file=sys.stderr)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _build(folder: Path) -> None:
    from rich.console import Console
    from rich.progress import Progress

    from soundstage_seeds.families import office

    draft = folder.with_name(f".{OFFICE}.draft")
    shutil.rmtree(draft, ignore_errors=True)  # of a build that was killed
    draft.mkdir()
    print(f"Building the suite {OFFICE} in {folder}. Later commands reuse it.", file=sys.stderr)
    try:
        with Progress(console=Console(stderr=True), redirect_stdout=False) as progress:
            bar = progress.add_task("Generating", total=None)
            digest = office.write_office(draft, lambda done, total: progress.update(bar, completed=done, total=total))
        (draft / _DIGEST_FILE).write_text(digest, encoding="utf-8")
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
