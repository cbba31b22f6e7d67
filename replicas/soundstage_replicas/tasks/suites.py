"""Suites of tasks: those that are bundled, and those that were imported or made through the API."""

from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path

from soundstage_replicas.documents import read_document
from soundstage_replicas.errors import BadInput, taken_name
from soundstage_replicas.store.records import Record, Records, SuiteRecord, TaskRecord, named_id
from soundstage_replicas.tasks.task_files import task_files
from soundstage_replicas.wire.http import Json


class Suites:
    def __init__(self, records: Records, bundled: Sequence[Path]) -> None:
        self._records = records
        self._bundled = {named_id(SuiteRecord, folder.name): folder for folder in bundled}

    async def all(self, key_name: str | None) -> list[SuiteRecord]:
        bundled = [named_suite(it.name, description="Bundled, model-written tasks") for it in self._bundled.values()]
        return bundled + [it for it in reversed(await self._records.newest(SuiteRecord)) if it.is_visible_to(key_name)]

    async def tasks(self, suite: SuiteRecord) -> list[TaskRecord]:
        if folder := self._bundled.get(suite.id):
            return [_bundled_task(path) for path in task_files(folder)]
        return list(reversed(await self._records.newest(TaskRecord, suite_id=suite.id)))

    async def task(self, task_id: str, key_name: str | None) -> TaskRecord | None:
        if stored := await self._records.get(TaskRecord, task_id):
            return stored if stored.is_visible_to(key_name) else None
        path = self._bundled_paths.get(task_id)
        return _bundled_task(path) if path else None

    @cached_property
    def _bundled_paths(self) -> dict[str, Path]:
        paths = (path for folder in self._bundled.values() for path in task_files(folder))
        return {named_id(TaskRecord, f"{path.parent.name}:{path.stem}"): path for path in paths}

    def is_bundled(self, suite: SuiteRecord) -> bool:
        return suite.id in self._bundled

    async def add(
        self, suite: SuiteRecord, tasks: Sequence[TaskRecord], *, replace: bool, beside: Sequence[Record] = ()
    ) -> None:
        """Store a whole suite, and the records `beside` it. A different one of that name needs `replace`."""
        async with self._records.exclusively():
            stored = {it.id: it.document for it in await self.tasks(suite)}
            is_same = len(stored) == len(tasks) and all(_keeps(stored.get(it.id), it) for it in tasks)
            if stored and not replace and not is_same:
                raise BadInput(taken_name("suite", suite.name))
            await self._records.put(suite, *tasks, *beside)
            await self._records.delete(TaskRecord, stored.keys() - {it.id for it in tasks})

    async def check_unchanged(self, tasks: Sequence[TaskRecord]) -> None:
        """Refuse tasks that would take the place of different ones."""
        for task in tasks:
            stored = await self._records.get(TaskRecord, task.id)
            if stored and not _keeps(stored.document, task):
                raise BadInput(taken_name("task", task.name))


def _keeps(stored: Json | None, task: TaskRecord) -> bool:
    """Whether the task loses nothing of the stored one. Import may give one of Agent-Diff's its first `allow`."""
    document = TaskRecord.model_validate_json(task.model_dump_json()).document  # YAML's dates come back as text
    return stored == document or (task.folder is None and stored == {k: v for k, v in document.items() if k != "allow"})


def named_suite(name: str, *, title: str = "", description: str = "") -> SuiteRecord:
    return SuiteRecord(id=named_id(SuiteRecord, name), name=name, title=title or name, description=description)


def named_task(name: str, suite: str, document: dict[str, object], folder: Path | None = None) -> TaskRecord:
    return TaskRecord(
        id=named_id(TaskRecord, name),
        name=name,
        suite_id=named_id(SuiteRecord, suite),
        document=document,
        folder=str(folder.absolute()) if folder else None,
    )


@cache
def _bundled_task(path: Path) -> TaskRecord:
    return named_task(f"{path.parent.name}:{path.stem}", path.parent.name, read_document(path), path.parent)
