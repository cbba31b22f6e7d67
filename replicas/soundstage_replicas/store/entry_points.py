"""Finding the installed services. One that cannot be used is left out, with the reason."""

import logging
import sys
from collections.abc import Sequence
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from soundstage_replicas.store.declarations import BadDeclaration, check_declaration
from soundstage_replicas.store.registry import Plugin, Registry
from soundstage_replicas.store.service import Service

logger = logging.getLogger(__name__)

GROUP = "soundstage.services"


def installed_services(built_in: Sequence[Service] = ()) -> Registry:
    """Those that are `built_in` stand for no vendor, and have no entry point."""
    by_name: dict[str, list[EntryPoint]] = {}
    for entry in entry_points(group=GROUP):
        by_name.setdefault(entry.name, []).append(entry)
    services, plugins, problems = list[Service](), dict[str, Plugin](), dict[str, str]()
    for name in by_name.keys() & {it.name for it in built_in}:
        problems[name] = f"the service {name!r} of {_package(by_name.pop(name)[0])} has a name that is reserved"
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
            except BadDeclaration as cause:
                problems[name] = f"the service {name!r} of {_package(entry)} is broken: {cause}"
            else:
                plugins |= {} if bundled else {name: Plugin(_package(entry), _code(entry))}
    if not any(_is_bundled(it) for entries in by_name.values() for it in entries):
        problems["soundstage"] = "the bundled services are not registered; install Soundstage again"
    for problem in problems.values():
        logger.warning("%s", problem)
    return Registry(services, plugins, problems, built_in)


def _load(entry: EntryPoint) -> Service:
    try:
        service = entry.load()
        if not isinstance(service, Service):
            raise BadDeclaration(f"{entry.value} is no Service")
        if not _is_bundled(entry):  # those are tested, and reading a schema takes time
            check_declaration(service, entry.name)
    except BadDeclaration:
        raise
    except (Exception, SystemExit) as error:
        raise BadDeclaration(f"loading {entry.value} raised {error!r}") from error
    return service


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
