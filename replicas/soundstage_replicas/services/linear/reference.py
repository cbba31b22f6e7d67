"""The queries, mutations and types, as a model reads about them."""

from collections.abc import Iterator
from functools import partial

import graphql as gql

from soundstage_replicas.plugin import Operation
from soundstage_replicas.services.linear.dispatch import GRAPH


def operations() -> Iterator[Operation]:
    for kind, root in ("query", GRAPH.query_type), ("mutation", GRAPH.mutation_type):
        for name, field in sorted(root.fields.items()) if root else ():
            summary = f"{kind} {_signature(name, field, [_with_fields(*it) for it in field.args.items()])}"
            yield Operation(name, f"{kind} returning {field.type}", summary, partial(_details, name, field))


def describe_type(name: str) -> str | None:
    return gql.print_type(GRAPH.type_map[name]) if name in GRAPH.type_map else None


def _signature(name: str, field: gql.GraphQLField, arguments: list[str]) -> str:
    return f"{name}({', '.join(arguments)}): {field.type}" if arguments else f"{name}: {field.type}"


def _with_fields(name: str, argument: gql.GraphQLArgument) -> str:
    named = gql.get_named_type(argument.type)
    if name != "input" or not isinstance(named, gql.GraphQLInputObjectType):
        return f"{name}: {argument.type}"
    fields = ", ".join(key + "!" * gql.is_required_input_field(it) for key, it in named.fields.items())
    return f"{name}: {argument.type} {{{fields}}}"


def _details(name: str, field: gql.GraphQLField) -> Iterator[str]:
    yield _signature(name, field, [f"{key}: {it.type}" for key, it in field.args.items()])
    types: list[gql.GraphQLType] = [*(it.type for it in field.args.values()), field.type]
    for named in dict.fromkeys(gql.get_named_type(it) for it in types):
        if not gql.is_scalar_type(named):
            yield gql.print_type(named)
