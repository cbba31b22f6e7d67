"""Looking up an operation, from the models and the schema that the replicas check requests against."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pkgutil import resolve_name

import graphql as gql
from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema

from soundstage_replicas.errors import BadInput, unknown_name
from soundstage_replicas.oldservices import SERVICES
from soundstage_replicas.services.box.api import ROUTER as BOX
from soundstage_replicas.services.box.dispatch import HUBS_VERSION
from soundstage_replicas.services.google.calendar.api import ROUTER as CALENDAR
from soundstage_replicas.services.linear.dispatch import GRAPH
from soundstage_replicas.services.slack.api import METHODS
from soundstage_replicas.wire.routing import Route, Router

BOX_NOTES = (
    "An upload to .../content is a multipart form: `attributes` (JSON with name and parent.id), then `file`.",
    f"Hubs need the header `box-version: {HUBS_VERSION}`.",
)


@dataclass(frozen=True)
class Operation:
    name: str
    request: str
    details: Callable[[], Iterator[str]]


@dataclass(frozen=True)
class Api:
    base_url: str
    notes: Sequence[str]
    operations: Callable[[], Iterator[Operation]]


def outside_query(router: Router, route: Route) -> list[str]:
    """Routes may share a model of arguments, and then what is in the path of one is no query of another."""
    sharing = (it for it in router.routes if it.models.get("args") is route.models.get("args"))
    return [*(name for it in sharing for name in it.path_names), *route.fixed]


def look_up(service: str, query: str) -> str:
    """An operation or a GraphQL type in full, or else a line for each operation that has all the query's words."""
    api, operations = APIS[service], _operations(service)
    heading = [f"Base URL: {api.base_url}", *api.notes, ""]
    if named := [it for it in operations if it.name == query]:  # a GraphQL query and a mutation may share a name
        return "\n".join((*heading, *(line for it in named for line in (it.request, *it.details()))))
    if service == "linear" and query in GRAPH.type_map:
        return gql.print_type(GRAPH.type_map[query])
    lines = (f"{it.name}: {it.request}" for it in operations)
    matches = [line for line in lines if all(word in line.casefold() for word in query.casefold().split())]
    if not matches:
        names = (it.name for it in operations)
        raise BadInput(f"{unknown_name('operation', query, names)}. An empty query lists them all")
    return "\n".join((*heading, *matches))


@cache
def _operations(service: str) -> list[Operation]:
    resolve_name(SERVICES[service].handler)  # importing it registers the operations
    return sorted(APIS[service].operations(), key=lambda it: it.name)


def _slack() -> Iterator[Operation]:
    for name, method in METHODS.items():
        yield Operation(name, f"POST /{name}", partial(_arguments, "Arguments", method.args))


def _rest(router: Router) -> Iterator[Operation]:
    for route in router.routes:
        yield Operation(route.name, f"{route.method} /{route.path}", partial(_route_details, router, route))


def _route_details(router: Router, route: Route) -> Iterator[str]:
    if "args" in route.models:
        yield from _arguments("Query", route.models["args"], outside_query(router, route))
    if "body" in route.models:
        yield from _arguments("Body", route.models["body"])


class _Untitled(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False


def _arguments(label: str, model: type[BaseModel], without: Sequence[str] = ()) -> Iterator[str]:
    schema = model.model_json_schema(schema_generator=_Untitled)
    schema.pop("title", None)
    schema.pop("description", None)  # a model's docstring is for its maintainers
    for name in without:
        schema.get("properties", {}).pop(name, None)
    if "required" in schema:
        schema["required"] = [name for name in schema["required"] if name not in without]
    if schema.get("properties") != {}:
        yield f"{label}, as JSON Schema: {json.dumps(schema)}"


def _linear() -> Iterator[Operation]:
    for kind, root in ("query", GRAPH.query_type), ("mutation", GRAPH.mutation_type):
        for name, field in root.fields.items() if root else ():
            yield Operation(name, f"{kind} returning {field.type}", partial(_field_details, name, field))


def _field_details(name: str, field: gql.GraphQLField) -> Iterator[str]:
    arguments = ", ".join(f"{key}: {it.type}" for key, it in field.args.items())
    yield f"{name}({arguments}): {field.type}" if arguments else f"{name}: {field.type}"
    types: list[gql.GraphQLType] = [*(it.type for it in field.args.values()), field.type]
    for named in dict.fromkeys(gql.get_named_type(it) for it in types):
        if not gql.is_scalar_type(named):
            yield gql.print_type(named)


APIS = {
    "slack": Api("https://slack.com/api", ["Arguments go in a form or a JSON body."], _slack),
    "linear": Api(
        "https://api.linear.app/graphql",
        ["POST a JSON body with `query` and `variables`. Look up a type by its name to see its fields."],
        _linear,
    ),
    "calendar": Api("https://www.googleapis.com/calendar/v3", [], partial(_rest, CALENDAR)),
    "box": Api(
        "https://api.box.com/2.0",
        ["Uploads go to https://upload.box.com/api/2.0. A list in a query is one comma-separated value.", *BOX_NOTES],
        partial(_rest, BOX),
    ),
}
