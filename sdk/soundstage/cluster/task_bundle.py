"""What a worker needs for a task. Files are named by their hashes, so that it can fetch only those that it lacks."""

import hashlib
import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from soundstage.client.tasks import Task
from soundstage.sandbox.answers import data_folders, remembered
from soundstage.sandbox.suite_files import data_files
from soundstage_replicas.errors import BadInput
from soundstage_replicas.runs.data_folder import Store
from soundstage_replicas.runs.run_archive import contents_named_in
from soundstage_replicas.store.records import TaskRecord, TemplateRecord
from soundstage_replicas.tasks.task_files import files_near, tasks_among

MAX_FOLDER_FILES, MAX_FOLDER_BYTES = 10_000, 100_000_000


class File(NamedTuple):
    path: str  # within its folder
    digest: str
    mode: int


@dataclass(frozen=True)
class TaskBundle:
    task: Task
    stored_task: TaskRecord | None
    templates: list[TemplateRecord]
    template_contents: frozenset[str]  # the seeds and their files
    folder: tuple[File, ...] | None  # the task's, if its solution or its check is to run; without tasks or seeds
    allow: tuple[str, ...]
    hidden: tuple[str, ...]  # the driver's answers, in case the worker is on its machine

    @property
    def digests(self) -> frozenset[str]:
        return self.template_contents.union(file.digest for file in self.folder or ())


class Loader:
    """Makes each task's bundle, and gathers the bytes that they name."""

    def __init__(self, store: Store, allow: tuple[str, ...], *, solutions: bool) -> None:
        self.contents: dict[str, bytes] = {}
        self._store = store
        self._allow = allow
        self._solutions = solutions
        homes = data_folders(store.home)
        self._hidden = (*homes, *remembered(homes))
        self._seeds: dict[str, set[str]] = {}
        self._folders: dict[Path, tuple[File, ...]] = {}

    async def load(self, task: Task) -> TaskBundle:
        templates = [it for name in task.templates for it in await self._store.templates.named(name)]
        return TaskBundle(
            task,
            await self._store.suites.task(task.id, None) if task.id else None,
            templates,
            frozenset(digest for it in templates for digest in self._seed(it.digest)),
            self._folder(task.folder) if task.folder and (self._solutions or task.check_files) else None,
            self._allow,
            self._hidden,
        )

    def _seed(self, digest: str) -> set[str]:
        if digest not in self._seeds:
            contents = self._store.contents
            self._seeds[digest] = {digest, *contents_named_in(contents.get(digest), contents)}
            self.contents.update((it, contents.get(it)) for it in self._seeds[digest])
        return self._seeds[digest]

    def _folder(self, folder: Path) -> tuple[File, ...]:
        if folder not in self._folders:
            unneeded = set(data_files(tasks_among(files_near(folder))))
            try:
                self._folders[folder] = tuple(self._file(folder, path) for path in _within_limits(folder, unneeded))
            except OSError as error:
                raise BadInput(f"cannot read {error.filename} to send it to Ray: {error.strerror}") from None
        return self._folders[folder]

    def _file(self, folder: Path, path: Path) -> File:
        data = path.read_bytes()
        digest = hashlib.sha256(data).hexdigest()
        self.contents[digest] = data
        return File(path.relative_to(folder).as_posix(), digest, path.stat().st_mode & 0o777)


def _within_limits(folder: Path, unneeded: Collection[str]) -> Iterator[Path]:
    size, needed = 0, (it for it in _files_in(folder) if os.path.realpath(it) not in unneeded)
    for count, path in enumerate(needed, start=1):
        size += path.stat().st_size
        if count > MAX_FOLDER_FILES or size > MAX_FOLDER_BYTES:
            raise BadInput(
                f"{folder} has over {MAX_FOLDER_FILES:,} files or {MAX_FOLDER_BYTES // 10**6} MB, too much to send "
                "to Ray; give the tasks and their code a folder of their own"
            )
        yield path


def _files_in(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name == "__pycache__":
            continue
        if path.is_dir():
            yield from _files_in(path)
        elif path.is_file():
            yield path
