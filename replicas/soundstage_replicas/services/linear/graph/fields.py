"""Each kind of field as a signature and a resolver. A resolver takes all the parents of a level at once."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from pydantic_core import from_json

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.linear.entities import ENTITIES
from soundstage_replicas.services.linear.graph.connections import connections, lists, values_for
from soundstage_replicas.services.linear.graph.sql import Query, on_row
from soundstage_replicas.services.linear.model.entity import Computed, Derived, Entity, Field, Many, One, Viewer
from soundstage_replicas.services.linear.model.notation import Typed, typed_names
from soundstage_replicas.services.linear.schema import Call

PAGE_ARGS = typed_names("before after first:Int last:Int includeArchived:Boolean orderBy:PaginationOrderBy")


@dataclass
class Context:
    call: Call

    @cached_property
    def viewer(self) -> Viewer:
        url_key = self.call.db.value("SELECT urlKey FROM organizations")
        return Viewer(self.call.db.get("users", self.call.user_id) or {}, f"https://linear.app/{url_key}")


Resolver = Callable[[Context, list[Any], Json], list[Any]]


@dataclass(frozen=True)
class Served:
    typed: Typed
    resolve: Resolver | None = None  # without one, the value is the parent's item of that name


def served_fields(entity: Entity) -> dict[str, Served]:
    fields = {name: Served(typed) for name, typed in entity.served_columns.items()}
    for signature, field in entity.fields.items():
        ((name, written),) = typed_names(signature).items()
        served = _serve(name, field, list(written.args))
        fields[name] = Served(replace(served.typed, args={**served.typed.args, **written.args}), served.resolve)
    return fields


def connection_signature(field: Many) -> Typed:
    extras = {"filter": f"{field.target}Filter", "sort": f"[{field.target}SortInput!]", "includeDisabled": "Boolean"}
    args = {**PAGE_ARGS, **{name: Typed(extras[name]) for name in field.args.split()}}
    if field.on_with_sub_teams:
        args["includeSubTeams"] = Typed("Boolean")
    return Typed(f"{field.target}Connection!", args=args)


def _serve(name: str, field: Field, arg_names: list[str]) -> Served:
    match field:
        case Derived():
            return Served(Typed(field.type), lambda context, rows, _: [field.make(it, context.viewer) for it in rows])
        case Computed():
            return Served(Typed(field.type), partial(_compute, field, arg_names))
        case One():
            return Served(Typed(field.type), partial(_follow, name, field, arg_names))
        case Many(listed=str(listed)):
            return Served(Typed(listed), lambda context, rows, _: lists(Query(context.call), field, rows))
        case Many():
            typed = connection_signature(field)
            return Served(typed, lambda context, rows, args: connections(Query(context.call), field, rows, args))


def _compute(field: Computed, arg_names: list[str], context: Context, rows: list[Any], args: Json) -> list[Any]:
    query = Query(context.call, **{name: args.get(name) for name in arg_names})
    values = values_for(query, rows, on_row(field.sql, "parent"))
    return [from_json(value) for value in values] if field.type.startswith("[") else values


def _follow(name: str, field: One, arg_names: list[str], context: Context, rows: list[Any], args: Json) -> list[Any]:
    if field.sql:
        ids = _compute(Computed("ID", field.sql), arg_names, context, rows, args)
    else:
        ids = [row[f"{name}Id"] for row in rows]
    found = Query(context.call).by_id(ENTITIES[field.target], [it for it in dict.fromkeys(ids) if it])
    return [found.get(row_id) for row_id in ids]
