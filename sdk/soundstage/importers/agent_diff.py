"""Importing the templates and tasks of the Agent-Diff benchmark."""

import json
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from soundstage.importers.agent_diff_tasks import FoundTask, read_tasks
from soundstage_replicas.documents import labelled, read_document
from soundstage_replicas.errors import BadInput
from soundstage_replicas.grading.rules import bind
from soundstage_replicas.runs.data_folder import Store
from soundstage_replicas.store.claims import Claim
from soundstage_replicas.store.contents import write_stored
from soundstage_replicas.store.records import TemplateRecord
from soundstage_replicas.store.seed import AGENT_DIFFS, AGENT_DIFFS_EMPTY, Seed, read_seed
from soundstage_replicas.store.service import Service
from soundstage_replicas.tasks.model import spec_of

SEEDS = Path("backend/seeds")


@dataclass
class Imported:
    templates: list[str] = field(default_factory=list)
    tasks: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


async def import_checkout(
    store: Store, checkout: Path, skip_invalid_tasks: bool, replace: bool, progress: Callable[[int, int], None]
) -> Imported:
    if not (checkout / SEEDS).is_dir():
        raise BadInput(f"{checkout} is no checkout of Agent-Diff: it has no {SEEDS} folder")
    services = {name: it for name, it in store.registry.services.items() if it.from_agent_diff}
    files = [(it, path) for name, it in services.items() for path in sorted((checkout / SEEDS / name).glob("*.json"))]
    found = [task for task in read_tasks(checkout) if task.service in services]
    api_docs = _read_api_docs(checkout, services)
    imported, done = Imported(), count(1)

    def note_progress() -> None:
        progress(next(done), len(files) + len(found))

    with Claim():
        templates = {f"{name}_base": _base_template(store, name) for name in services}
        for service, path in files:
            seed = _seed(checkout, path, service, found)
            with labelled(path):
                templates[path.stem] = store.templates.prepare(path.stem, seed, path.parent, imported.warnings.append)
            note_progress()
        tasks = []
        for task in found:
            if _is_valid(store, task, templates, imported.warnings.append if skip_invalid_tasks else None):
                tasks.append(task.record)
            note_progress()
        if not replace:
            await store.suites.check_unchanged(tasks)
        suites = {task.suite.id: task.suite for task in found}
        await store.templates.add(list(templates.values()), replace=replace, beside=[*suites.values(), *tasks])
    for name, summary in api_docs.items():
        write_stored(api_docs_path(store.home, name), json.dumps(summary).encode())
    imported.templates, imported.tasks = sorted(templates), [task.name for task in tasks]
    return imported


def _is_valid(
    store: Store, task: FoundTask, templates: dict[str, TemplateRecord], warn: Callable[[str], None] | None
) -> bool:
    """Without `warn`, a bad task is refused."""
    try:
        _check_task(store, task, templates)
    except BadInput as error:
        if warn is None:
            raise BadInput(f"{error}. To import the other tasks, pass --skip-invalid-tasks") from None
        warn(f"skipped {error}")
        return False
    return True


def api_docs_path(home: Path, service: str) -> Path:
    """Where the benchmark's summary of a service's API is kept, for the react agent."""
    return home / "api_docs" / f"{service}.json"


def _read_api_docs(checkout: Path, services: Iterable[str]) -> dict[str, object]:
    paths = {name: checkout / f"examples/{name}/testsuites/{name}_docs/{name}_api_full_docs.json" for name in services}
    return {name: read_document(path) for name, path in paths.items() if path.exists()}


def _base_template(store: Store, service: str) -> TemplateRecord:
    seed = Seed(service=service, description=AGENT_DIFFS_EMPTY, tables={})
    return store.templates.prepare(f"{service}_base", seed, Path())


def _seed(checkout: Path, path: Path, service: Service, tasks: list[FoundTask]) -> Seed:
    seed = read_seed(path, service.name)
    seed.description = AGENT_DIFFS
    # Its default user is whom its tasks act as.
    actors = Counter(task.record.document["user"] for task in tasks if task.service == service.name)
    users = service.schema.tables[service.users.table]
    seeded = [row.get(users.key[0]) for row in seed.tables.get(users.name, [])]
    seed.user = next((actor for actor, _ in actors.most_common() if actor in seeded), next(iter(seeded), None))
    return service.from_agent_diff(seed, checkout) if service.from_agent_diff else seed


def _check_task(store: Store, task: FoundTask, templates: dict[str, TemplateRecord]) -> None:
    with labelled(task.source):
        for name in task.record.document["templates"]:
            if name not in templates:
                raise BadInput.unknown("template", name, templates)
        bind(spec_of(task.record.document), {task.service: store.registry.schemas[task.service]})
