"""Endpoints for suites and their tasks, which Agent-Diff calls tests."""

import uuid
from contextlib import suppress

from soundstage_proxy.control.caller import key_name
from soundstage_proxy.control.ids import as_uuid, parse_id
from soundstage_proxy.control.messages.suites import (
    NewSuite,
    NewTask,
    NewTasks,
    SuiteDetail,
    SuiteInfo,
    SuiteList,
    SuiteRef,
    SuitesQuery,
    TaskFile,
    TaskInfo,
    TaskList,
    TaskRef,
)
from soundstage_proxy.control.state import Platform
from soundstage_proxy.control.templates import find_template
from soundstage_replicas.documents import as_list, parse_document, place
from soundstage_replicas.errors import BadInput, NotFound
from soundstage_replicas.grading.rules import bind
from soundstage_replicas.store.records import SuiteRecord, TaskRecord, named_id
from soundstage_replicas.store.service import schemas_of
from soundstage_replicas.tasks.model import spec_of
from soundstage_replicas.tasks.validation import validate
from soundstage_replicas.tasks.variants import variant
from soundstage_replicas.wire.http import Json

_IMPORT_HINT = "For Agent-Diff's, run `soundstage import agent-diff`"


async def list_suites(platform: Platform, args: SuitesQuery) -> SuiteList:
    """List the suites that are bundled, public or the caller's own."""
    wanted_id = parse_id("test suite", args.id) if args.id else None
    found = map(_suite_info, await platform.store.suites.all(key_name()))
    return SuiteList(
        test_suites=[
            it
            for it in found
            if wanted_id in (None, it.id) and args.visibility in (None, it.visibility)
            if any((args.name or "").casefold() in name.casefold() for name in (it.name, it.suite_name))
        ]
    )


async def get_suite(platform: Platform, args: SuiteRef) -> SuiteDetail:
    """Read a suite with its tasks."""
    suite = await _find_suite(platform, args.suite_id)
    tasks = [await _task_info(platform, task) for task in await platform.store.suites.tasks(suite)]
    return SuiteDetail(
        **dict(_suite_info(suite)),
        owner=suite.owner or "operator",
        created_at=suite.created_at,
        updated_at=max([suite.created_at, *(it.created_at for it in tasks)]),
        tests=tasks,
    )


async def create_suite(platform: Platform, args: NewSuite) -> SuiteInfo:
    """Make a suite. If one of its tasks is invalid, nothing is stored."""
    suite = SuiteRecord(
        id=str(uuid.uuid4()),
        owner=key_name(),
        public=args.visibility == "public",
        name=args.name,
        title=args.name,
        description=args.description,
    )
    await platform.store.records.put(suite, *await _new_tasks(platform, suite, args.tests or [], None))
    return _suite_info(suite)


async def add_tasks(platform: Platform, args: NewTasks) -> TaskList:
    """Add tasks to one of the caller's suites, all or none."""
    suite = await _find_suite(platform, args.suite_id)
    if not suite.belongs_to(key_name()) or platform.store.suites.is_bundled(suite):
        raise BadInput(f"the suite {suite.name!r} is not yours to change")
    tasks = await _new_tasks(platform, suite, args.tests, args.default_environment_template)
    await platform.store.records.put(*tasks)
    return TaskList(tests=[await _task_info(platform, task) for task in tasks])


async def get_task(platform: Platform, args: TaskRef) -> TaskInfo:
    """Read a task, with its spec."""
    return await _task_info(platform, await find_task(platform, args.test_id))


async def validate_task(platform: Platform, args: TaskFile) -> TaskInfo:
    """Check the content of a task file, without storing or running it."""
    await validate(args.task, platform.store.templates, key_name())
    return await _task_info(platform, TaskRecord(id="", name="", suite_id="", owner=key_name(), document=args.task))


async def chosen_task(platform: Platform, test_id: str | None, inline: Json | None) -> tuple[str | None, Json | None]:
    """The id and the content of the task that a request names or carries, if any."""
    if inline is not None:
        await validate(inline, platform.store.templates, key_name())
        return None, inline
    task = await find_task(platform, test_id) if test_id else None
    return (task.id, task.document) if task else (None, None)


async def find_task(platform: Platform, id_or_name: str) -> TaskRecord:
    suites, given_id = platform.store.suites, as_uuid(id_or_name)
    if task := await suites.task(given_id or named_id(TaskRecord, id_or_name), key_name()):
        return task
    if given_id:
        raise NotFound("test not found")
    names = [task.name for suite in await suites.all(key_name()) for task in await suites.tasks(suite)]
    raise BadInput.unknown("task", id_or_name, names, _IMPORT_HINT)


async def _find_suite(platform: Platform, id_or_name: str) -> SuiteRecord:
    suites, given_id = await platform.store.suites.all(key_name()), as_uuid(id_or_name)
    found = [it for it in suites if it.id == (given_id or named_id(SuiteRecord, id_or_name))]
    found = found or [it for it in suites if id_or_name in (it.name, it.title)]
    if len(found) > 1:
        raise BadInput(f"several suites are named {id_or_name!r}; give one of {', '.join(it.id for it in found)}")
    if found:
        return found[0]
    if given_id:
        raise NotFound("test suite not found")
    raise BadInput.unknown("suite", id_or_name, (it.name for it in suites), _IMPORT_HINT)


async def _new_tasks(
    platform: Platform, suite: SuiteRecord, items: list[NewTask], default_template: str | None
) -> list[TaskRecord]:
    tasks = []
    for index, item in enumerate(items):
        with place("tests", index):
            template = await _template_name(platform, item.environment_template or default_template)
            spec = item.expected_output
            with place("expected_output"):
                if isinstance(spec, str):
                    is_spec = spec.lstrip().startswith("{")
                    spec = parse_document(spec.encode()) if is_spec else {"answer": {"i_contains": spec}}
                bind(spec, schemas_of(await platform.store.templates.services([template], key_name())))
        setting = {"title": item.name, "prompt": item.prompt, "templates": [template], "user": item.impersonate_user_id}
        task_id = str(uuid.uuid4())
        tasks.append(
            TaskRecord(
                id=task_id,
                name=task_id,
                owner=suite.owner,
                public=suite.public,
                suite_id=suite.id,
                type=item.type,
                document={"closed_world": False, **spec, **setting},
            )
        )
    return tasks


async def _template_name(platform: Platform, id_or_name: str | None) -> str:
    if id_or_name is None:
        raise BadInput("give environmentTemplate")
    try:
        return (await find_template(platform, id_or_name)).name_for(key_name()) if as_uuid(id_or_name) else id_or_name
    except NotFound as error:
        raise BadInput(str(error)) from None


def _suite_info(suite: SuiteRecord) -> SuiteInfo:
    return SuiteInfo(
        id=suite.id,
        name=suite.title,
        suite_name=suite.name,
        description=suite.description,
        visibility="public" if suite.public else "private",
    )


async def _task_info(platform: Platform, task: TaskRecord) -> TaskInfo:
    document = variant(task.document, 0)
    templates = as_list(document["templates"])
    return TaskInfo(
        id=task.id,
        name=document.get("title") or task.name,
        prompt=document["prompt"],
        type=task.type,
        seed_template=",".join(templates),
        expected_output=spec_of(document),
        created_at=task.created_at,
        updated_at=task.created_at,
        task_name=task.name,
        services=await _service_names(platform, templates, task.owner),
        document=task.document,
        folder=task.folder,
    )


async def _service_names(platform: Platform, templates: list[str], owner: str | None) -> list[str]:
    """A task is still listed when a template has gone with its plug-in. Running it says so."""
    found: list[str] = []
    for name in templates:
        with suppress(BadInput):
            found += await platform.store.templates.service_names(name, owner)
    return found
