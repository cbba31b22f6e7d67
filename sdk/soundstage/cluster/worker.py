"""What runs in a Ray worker process, one task at a time."""

import itertools
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from filelock import FileLock, Timeout

from soundstage.client.connection import Connection
from soundstage.client.extras import needing
from soundstage.client.tasks import Task
from soundstage.cluster.task_bundle import File, TaskBundle
from soundstage.sandbox.answers import remember_source
from soundstage_replicas.errors import SoundstageError
from soundstage_replicas.runs.data_folder import Store
from soundstage_replicas.runs.run_archive import RunArchive, pack
from soundstage_replicas.store.contents import Contents, write_stored
from soundstage_replicas.store.home import default_home
from soundstage_replicas.store.records import (
    CarriedRecord,
    EnvironmentRecord,
    RunRecord,
    TaskRecord,
    TemplateRecord,
    TranscriptRecord,
)

with needing("ray"):
    import ray

Result = TypeVar("Result")
Work = Callable[[Connection, Task], Result]

_SHARED = "contents", "images"  # by the workers of a node. Their files are named by hash, so they cannot clash
_locks: list[FileLock] = []  # held until the process ends


def run_task(work: Work[Result], bundle: TaskBundle, catalogue: list[Any]) -> tuple[Result, list[RunArchive]]:
    """`catalogue` holds one reference, to a reference for each hash. In a list, Ray does not fetch it unasked."""
    stage = _stage(bundle.allow)
    server = stage._own_server()
    store = server.platform.store
    if lacking := [digest for digest in bundle.digests if digest not in store.contents]:
        references = ray.get(catalogue[0])
        for digest in lacking:
            store.contents.put(ray.get(references[digest]))
    server.wait(_clear(store))
    server.wait(_install(store, bundle))
    _hide(store.home, bundle.hidden)
    installed = server.wait(store.records.newest(TemplateRecord))
    with TemporaryDirectory(dir=stage.home / "solutions", ignore_cleanup_errors=True) as folder:
        _write_folder(Path(folder), bundle.folder or (), store.contents)
        result = work(stage, bundle.task if bundle.folder is None else _moved(bundle.task, Path(folder)))
    if len(server.wait(store.records.newest(TemplateRecord))) > len(installed):
        raise SoundstageError("a template saved on a Ray node would be lost; save it here, with `templates save RUN`")
    return result, server.wait(_pack_all(store, bundle))


def _moved(task: Task, folder: Path) -> Task:
    """The originals stay hidden, in case the worker is on the driver's machine."""
    return replace(task, folder=folder, siblings=(*task.siblings, *task.solution_files, *task.check_files))


@cache
def _stage(allow: tuple[str, ...]) -> Connection:
    """On a data folder that no other process uses, because two drivers may mean different templates by one name."""
    home = _free_folder(default_home().absolute() / "ray")
    for name in _SHARED:
        (home.parent / name).mkdir(exist_ok=True)
        with suppress(FileExistsError):
            (home / name).symlink_to(Path("..", name))
    shutil.rmtree(home / "solutions", ignore_errors=True)
    (home / "solutions").mkdir(exist_ok=True)
    return Connection(home=home, allow=allow)


def _free_folder(parent: Path) -> Path:
    try:
        parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        for number in itertools.count():
            folder = parent / f"worker-{number}"
            folder.mkdir(exist_ok=True)
            with suppress(Timeout):
                lock = FileLock(folder / "worker.lock", timeout=0, thread_local=False)
                lock.acquire()
                _locks.append(lock)
                break
    except OSError as error:
        raise SoundstageError(f"a Ray worker cannot write to {parent}: {error.strerror}") from None
    return folder


async def _clear(store: Store) -> None:
    """Forget the task before, which the driver has or has given up."""
    old = [it.id for it in await store.records.newest(EnvironmentRecord)]
    await store.deliveries.delete(old)
    await store.journal.delete(old)
    for kind in TranscriptRecord, RunRecord, EnvironmentRecord, TaskRecord, TemplateRecord, CarriedRecord:
        await store.records.delete(kind, [it.id for it in await store.records.newest(kind)])


async def _install(store: Store, bundle: TaskBundle) -> None:
    await store.records.put(*bundle.templates, *filter(None, [bundle.stored_task]))
    for template in bundle.templates:
        if [it.digest for it in await store.templates.named(template.id)] != [template.digest]:
            raise SoundstageError(f"a Ray node has another {template.id!r}; install the driver's Soundstage there")


@lru_cache(maxsize=1)
def _hide(home: Path, paths: tuple[str, ...]) -> None:
    """Only when they differ from those of the task before, since there may be thousands."""
    for link in home.glob("sources/*"):
        link.unlink()
    for path in paths:
        remember_source(home, Path(path))


def _write_folder(folder: Path, files: tuple[File, ...], contents: Contents) -> None:
    for file in files:
        write_stored(folder / file.path, contents.get(file.digest))
        (folder / file.path).chmod(file.mode)


async def _pack_all(store: Store, bundle: TaskBundle) -> list[RunArchive]:
    """Any forks that the agent made go too, and first, so that the task's own run is the driver's `last`."""
    made = await store.records.newest(EnvironmentRecord)
    for environment in made:
        await store.environments.delete(environment.id)
    return [await pack(store, it.id, bundle.template_contents) for it in made]
