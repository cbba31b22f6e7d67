"""Decorators that register an operation. Its arguments reach the handler in snake case."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from pydantic.alias_generators import to_snake

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.linear.graph.fields import PAGE_ARGS, Context, Served
from soundstage_replicas.services.linear.lookup import find
from soundstage_replicas.services.linear.model.entity import Entity
from soundstage_replicas.services.linear.model.notation import typed_names
from soundstage_replicas.services.linear.operations.inputs import read_input
from soundstage_replicas.services.linear.schema import Call

QUERIES: dict[str, Served] = {}
MUTATIONS: dict[str, Served] = {}

Handler = TypeVar("Handler", bound=Callable[..., Any])


def query(signature: str) -> Callable[[Handler], Handler]:
    """`handler(call, **arguments)` gives the value."""
    return _register(QUERIES, signature, lambda handler, call, args: handler(call, **_snake(args)))


def paged_query(signature: str) -> Callable[[Handler], Handler]:
    """`handler(call, arguments)` gives a connection. The arguments of paging are added to the signature."""
    return _register(QUERIES, signature, lambda handler, call, args: handler(call, args), paged=True)


def mutation(signature: str) -> Callable[[Handler], Handler]:
    """`handler(call, **arguments)` gives the row or the rows for the payload."""
    return _register(MUTATIONS, signature, lambda handler, call, args: _payload(call, handler(call, **_snake(args))))


def create(entity: Entity, more_args: str = "") -> Callable[[Handler], Handler]:
    """`handler(call, values, **more)` gives the new row. The values are checked, and their references exist."""

    def run(handler: Any, call: Call, args: Json) -> Json:
        values = read_input(call, entity, args.pop("input"), creating=True)
        return _payload(call, handler(call, values, **_snake(args)))

    signature = f"{entity.singular}Create(input:{entity.name}CreateInput!,{more_args}):{entity.name}Payload!"
    return _register(MUTATIONS, signature, run)


def update(entity: Entity, more_args: str = "") -> Callable[[Handler], Handler]:
    """`handler(call, row, values, **more)` gives the row as it then is."""

    def run(handler: Any, call: Call, args: Json) -> Json:
        row = find(call, entity, args.pop("id"))
        return _payload(call, handler(call, row, read_input(call, entity, args.pop("input")), **_snake(args)))

    signature = f"{entity.singular}Update(id!,input:{entity.name}UpdateInput!,{more_args}):{entity.name}Payload!"
    return _register(MUTATIONS, signature, run)


def action(entity: Entity, verb: str, more_args: str = "", *, payload: str = "") -> Callable[[Handler], Handler]:
    """`handler(call, row, **more)` acts on the row that `id` names. The payload is the entity's, unless given."""

    def run(handler: Any, call: Call, args: Json) -> Json:
        row = find(call, entity, args.pop("id"))
        handler(call, row, **_snake(args))
        return _payload(call, call.db.get(entity.table, row["id"]))

    default = f"{entity.name}{'Archive' if verb in ('Archive', 'Unarchive') else ''}Payload"
    return _register(MUTATIONS, f"{entity.singular}{verb}(id!,{more_args}):{payload or default}!", run)


def _register(
    table: dict[str, Served], signature: str, run: Callable[[Any, Call, Json], Any], *, paged: bool = False
) -> Callable[[Handler], Handler]:
    ((name, typed),) = typed_names(signature).items()

    def register(handler: Handler) -> Handler:
        def resolve(context: Context, roots: list[Any], args: Json) -> list[Any]:
            return [run(handler, context.call, {key: value for key, value in args.items() if value is not None})]

        table[name] = Served(replace(typed, args={**PAGE_ARGS, **typed.args}) if paged else typed, resolve)
        return handler

    return register


def _snake(args: Json) -> Json:
    return {to_snake(name): value for name, value in args.items()}


class _Payload(dict[str, Any]):
    """Whatever a payload's type calls its subject, such as `issue` or `entity`, gives that subject."""

    def get(self, key: str, default: Any = None) -> Any:
        return super().get(key, self["subject"])


def _payload(call: Call, subject: Row | list[Row] | None) -> Json:
    entity_id = subject["id"] if isinstance(subject, Row) else None
    return _Payload(subject=subject, success=True, entityId=entity_id, lastSyncId=int(call.now.timestamp() * 1000))
