"""Refusing a malformed task before anything runs."""

import fnmatch
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from itertools import product

from soundstage_replicas.documents import check_values, place
from soundstage_replicas.errors import BadInput
from soundstage_replicas.grading.conditions import check_path
from soundstage_replicas.grading.references import references
from soundstage_replicas.grading.rules import bind
from soundstage_replicas.grading.spec import Spec
from soundstage_replicas.runtime.faults import Fault
from soundstage_replicas.store.registry import STUBS
from soundstage_replicas.store.schema import Column
from soundstage_replicas.store.service import Service, schemas_of
from soundstage_replicas.store.templates import Templates
from soundstage_replicas.tasks import built_in
from soundstage_replicas.tasks.model import Person, ScriptedCall, TaskDocument, event_names, spec_of
from soundstage_replicas.tasks.people import cue_columns, target_of
from soundstage_replicas.tasks.stubs.service import check_operation
from soundstage_replicas.tasks.variants import covering_seeds, variant
from soundstage_replicas.wire.hosts import has_host
from soundstage_replicas.wire.http import Json


async def validate(document: object, templates: Templates, key_name: str | None) -> None:
    if not isinstance(document, dict):
        raise BadInput("a task is a mapping with the keys prompt, templates and assertions")
    check_values(document)
    installed = templates.registry.listed
    for seed in covering_seeds(document):
        chosen = variant(document, seed)
        task = TaskDocument.parse(chosen)
        with place("templates"):
            services = await templates.services(task.templates, key_name)
        services |= built_in.services_of(task)
        _check_stubs(task.stubs, services)
        _check_names(task, chosen)
        _check_calls("given", task.given, services, installed)
        _check_calls("trigger", task.trigger or [], services, installed)
        for index, person in enumerate(task.people):
            with place("people", index):
                _check_person(person, task.people[:index], services, installed)
        check_faults(task.faults, services)
        bind(spec_of(chosen), schemas_of(services), event_names(chosen))
        check_requests(task, services)


def check_faults(faults: Iterable[Fault], services: Mapping[str, Service]) -> None:
    for index, fault in enumerate(faults):
        with place("faults", index):
            _check_operations(fault.service, fault.operation, services)


def check_requests(spec: Spec, services: Mapping[str, Service]) -> None:
    """A ban on a misspelt operation would always hold."""
    for index, request in enumerate(spec.requests):
        with place("requests", index):
            _check_operations(request.service, request.operation, services)


def _check_operations(service: str, patterns: Iterable[str], services: Mapping[str, Service]) -> None:
    if service not in services:
        raise BadInput.unknown("service of this environment", service, services)
    known = services[service].loaded_api.step_names
    for pattern in patterns:
        if service == STUBS:
            check_operation(pattern, services[service])
        elif not fnmatch.filter(known, pattern):
            raise BadInput.unknown(f"{service} operation", pattern, known)


def _check_stubs(hosts: Iterable[str], services: Mapping[str, Service]) -> None:
    for host, service in product(hosts, services.values()):
        if service.name != STUBS and has_host(service.all_hosts, host):
            raise BadInput(f"the task's {service.name} replica answers for {host}", culprit=host).at("stubs")


def _check_person(
    person: Person, earlier: list[Person], services: Mapping[str, Service], installed: Collection[str]
) -> None:
    names = [it.name for it in earlier if it.name]
    if person.after and person.after not in names:
        raise BadInput.unknown("earlier person", person.after, names).at("after")
    columns: dict[str, Column] = {}
    with place("when"):
        if person.when and person.when.service:
            _check_operations(person.when.service, person.when.operation or (), services)
        elif person.when:
            columns = cue_columns(target_of(person.when, schemas_of(services)))
    _check_calls("do", person.do, services, installed)
    for name, path in references([call.model_dump() for call in person.do]):
        if name == "when":
            with place("do"):
                check_path(".".join(path), columns)


def _check_names(task: TaskDocument, document: Json) -> None:
    """Each part may refer only to what is known by the time that it is needed."""
    known = list(task.vars)
    for key in "asker", "stubs":
        _check_references(document.get(key), known, key)
    for index, call in enumerate(task.given):
        _check_references(document["given"][index], known, "given", index)
        known += filter(None, [call.name])
    _check_references(task.prompt, known, "prompt")
    for index, call in enumerate(task.trigger or ()):
        _check_references(document["trigger"][index], known, "trigger", index)
        known += filter(None, [call.name])
    for index, person in enumerate(task.people):
        own = ["when", *(call.name for call in person.do if call.name)]
        _check_references(document["people"][index], [*known, *own], "people", index)
    asserted = [it.name for it in task.assertions if it.name]
    for key in ("assertions", "allow", "requests", "judge"):
        for index, item in enumerate(document.get(key, ())):
            _check_references(item, [*known, *asserted], key, index)
    _check_references(task.answer, [*known, *asserted], "answer")
    for name, count in Counter([*task.vars, *event_names(document), *asserted]).items():
        if count > 1:
            raise BadInput(f"the name {name!r} is used {count} times", culprit=name)


def _check_references(value: object, known: Iterable[str], key: str, *index: int) -> None:
    for name, _ in references(value):
        if name not in known:
            raise BadInput.unknown("reference", name, known, "For a plain ${, write $${").at(key, *index)


def _check_calls(
    where: str, calls: list[ScriptedCall], services: Mapping[str, Service], installed: Collection[str]
) -> None:
    for index, call in enumerate(calls):
        with place(where, index):
            call.check_empty_keys(installed)
            if call.service not in services and get_close_matches(call.service, services):
                raise BadInput.unknown("key", call.service, services)
            if call.service not in services:
                raise BadInput(f"the task has no {call.service} template", culprit=call.service)
            services[call.service].loaded_api.request_for(call.operation, call.arguments)
