"""What the react agent is told about each service's API."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from pkgutil import resolve_name

import graphql as gql
from pydantic import BaseModel

from soundstage.episodes.api_lookup import BOX_NOTES, outside_query
from soundstage.importers.agent_diff import api_docs_path
from soundstage_replicas.documents import read_document
from soundstage_replicas.oldservices import SERVICES
from soundstage_replicas.services.box.api import ROUTER as BOX
from soundstage_replicas.services.google.calendar.api import ROUTER as CALENDAR
from soundstage_replicas.services.linear.dispatch import GRAPH
from soundstage_replicas.services.slack.api import METHODS
from soundstage_replicas.wire.routing import Router


def api_summaries(home: Path) -> dict[str, str]:
    return {service: _summary(home, service) for service in SERVICES}


def _summary(home: Path, service: str) -> str:
    """Agent-Diff's if it has been imported, or else a list of the replica's operations."""
    if (imported := api_docs_path(home, service)).exists():
        return json.dumps(read_document(imported), ensure_ascii=False, separators=(",", ":"))
    resolve_name(SERVICES[service].handler)  # importing it registers the operations
    return "\n".join(("An argument marked ! is required.", *_GENERATED[service]()))


def _slack() -> Iterable[str]:
    return (f"{name}({_fields(method.args)})" for name, method in sorted(METHODS.items()))


def _box() -> Iterable[str]:
    yield from _routes(BOX)
    yield from BOX_NOTES


def _routes(router: Router) -> Iterator[str]:
    for route in sorted(router.routes, key=lambda route: (route.path, route.method)):
        given = outside_query(router, route)
        query, body = _fields(route.models.get("args"), given), _fields(route.models.get("body"))
        yield " ".join(
            filter(None, (f"{route.method} /{route.path}", query and f"query({query})", body and f"body({body})"))
        )


def _fields(model: type[BaseModel] | None, without: Iterable[str] = ()) -> str:
    fields = {field.alias or name: field for name, field in model.model_fields.items()} if model else {}
    return ", ".join(name + "!" * field.is_required() for name, field in fields.items() if name not in without)


def _linear() -> Iterator[str]:
    for kind, root in ("query", GRAPH.query_type), ("mutation", GRAPH.mutation_type):
        for name, field in sorted(root.fields.items()) if root else ():
            arguments = ", ".join(_graphql_argument(*it) for it in field.args.items())
            yield f"{kind} {name}({arguments}): {field.type}" if arguments else f"{kind} {name}: {field.type}"


def _graphql_argument(name: str, argument: gql.GraphQLArgument) -> str:
    named = gql.get_named_type(argument.type)
    if name != "input" or not isinstance(named, gql.GraphQLInputObjectType):
        return f"{name}: {argument.type}"
    fields = ", ".join(key + "!" * gql.is_required_input_field(it) for key, it in named.fields.items())
    return f"{name}: {argument.type} {{{fields}}}"


_GENERATED: dict[str, Callable[[], Iterable[str]]] = {
    "slack": _slack,
    "linear": _linear,
    "calendar": lambda: _routes(CALENDAR),
    "box": _box,
}
