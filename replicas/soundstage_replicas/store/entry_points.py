"""Finding the installed services. One that cannot be used is left out, with the reason."""

import logging
import re
import sys
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from soundstage_replicas.store.registry import Plugin, Registry
from soundstage_replicas.store.service import Service
from soundstage_replicas.wire.hosts import HOST, closeness

logger = logging.getLogger(__name__)

GROUP = "soundstage.services"

_NAME = re.compile(r"(?!(?:name|as|with|user|arguments)$)[a-z][a-z0-9_]{0,31}")  # those are a task's own keys


class _Unusable(Exception):
    pass


def installed_services() -> Registry:
    by_name: dict[str, list[EntryPoint]] = {}
    for entry in entry_points(group=GROUP):
        by_name.setdefault(entry.name, []).append(entry)
    services, plugins, problems = list[Service](), dict[str, Plugin](), dict[str, str]()
    for name, entries in sorted(by_name.items()):
        bundled = [it for it in entries if _is_bundled(it)]
        if len(entries) > 1:
            outcome = "the bundled one is used" if bundled else "none is used until all but one are uninstalled"
            problems[name] = (
                f"the service {name!r} comes from {' and '.join(sorted(map(_package, entries)))}, so {outcome}"
            )
        for entry in entries if len(entries) == 1 else bundled:
            try:
                services.append(_load(entry))
            except _Unusable as cause:
                problems[name] = f"the service {name!r} of {_package(entry)} is broken: {cause}"
            else:
                plugins |= {} if bundled else {name: Plugin(_package(entry), _code(entry))}
    if not any(_is_bundled(it) for entries in by_name.values() for it in entries):
        problems["soundstage"] = "the bundled services are not registered; install Soundstage again"
    for problem in problems.values():
        logger.warning("%s", problem)
    return Registry(services, plugins, problems)


def _load(entry: EntryPoint) -> Service:
    try:
        service = entry.load()
        if not isinstance(service, Service):
            raise _Unusable(f"{entry.value} is no Service")
        if not _is_bundled(entry):  # those are tested, and reading a schema takes time
            _check_names(service, entry.name)
            _check_tables(service)
    except _Unusable:
        raise
    except (Exception, SystemExit) as error:
        raise _Unusable(f"loading {entry.value} raised {error!r}") from error
    return service


def _check_names(service: Service, name: str) -> None:
    if service.name != name:
        raise _Unusable(f"its Service is named {service.name!r}, and its entry point must be too")
    if not _NAME.fullmatch(name):
        raise _Unusable("a name has up to 32 small letters, digits and `_`, and is not a key of a task's calls")
    for listed in service.hosts, service.realm.hosts, service.realm.token_variables, service.users.names:
        if isinstance(listed, str):
            raise _Unusable(f"write ({listed!r},), with the comma, for a tuple of one")
    for host in service.all_hosts:
        if not HOST.fullmatch(host):
            raise _Unusable(f"{host!r} is no host: write it in small letters, without a scheme or a port")
    host, _, path = service.base_url.removeprefix("https://").partition("/")
    if not closeness(service.hosts, host, f"/{path}"):
        raise _Unusable(f"its base_url, {service.base_url}, is no https URL at one of its hosts")


def _check_tables(service: Service) -> None:
    tables, users = service.schema.tables, service.users
    if keyless := [name for name, table in tables.items() if not table.key]:
        raise _Unusable(f"its table {keyless[0]!r} has no primary key")
    if users.table not in tables:
        raise _Unusable(f"its schema lacks {users.table!r}, the table of its users")
    if lacking := {users.email, *users.names}.difference(tables[users.table].columns):
        raise _Unusable(f"its table {users.table!r} lacks the column {min(lacking)!r}")


def _is_bundled(entry: EntryPoint) -> bool:
    return (
        entry.module.startswith("soundstage_replicas.") and entry.dist is not None and entry.dist.name == "soundstage"
    )


def _package(entry: EntryPoint) -> str:
    return f"{entry.dist.name} {entry.dist.version}" if entry.dist else entry.value


def _code(entry: EntryPoint) -> Path:
    """That of its outermost package with a file: a namespace package is shared with others."""
    parts = entry.module.split(".")
    modules = (sys.modules[".".join(parts[: count + 1])] for count in range(len(parts)))
    file = next(Path(found) for it in modules if (found := getattr(it, "__file__", None)))
    return (file.parent if file.stem == "__init__" else file).resolve()
