"""graphql-core's schema, built from the shapes. It serves for validation and introspection."""

from typing import Any

import graphql as gql

from soundstage_replicas.services.linear.entities import ENTITIES
from soundstage_replicas.services.linear.graph.fields import PAGE_ARGS, Served
from soundstage_replicas.services.linear.graph.scalars import SCALARS
from soundstage_replicas.services.linear.graph.shapes import ENUMS, input_shapes, object_shapes
from soundstage_replicas.services.linear.model.notation import Typed, empty_value, typed_names
from soundstage_replicas.services.linear.model.unmodelled import UNMODELLED


def build_schema(queries: dict[str, Served], mutations: dict[str, Served]) -> gql.GraphQLSchema:
    types = _Types({**object_shapes(), "Query": queries, "Mutation": mutations})
    return gql.GraphQLSchema(types.get("Query"), types.get("Mutation"), assume_valid=True)


class _Types:
    def __init__(self, objects: dict[str, dict[str, Served]]) -> None:
        self._objects = objects
        self._inputs = input_shapes()
        self._node = gql.GraphQLInterfaceType("Node", {"id": gql.GraphQLField(gql.GraphQLNonNull(gql.GraphQLID))})
        self._built: dict[str, Any] = dict(SCALARS)

    def get(self, written: str) -> Any:
        if written not in self._built:
            self._built[written] = self._build(written)
        return self._built[written]

    def _build(self, name: str) -> Any:
        if name.endswith("!"):
            return gql.GraphQLNonNull(self.get(name[:-1]))
        if name.startswith("["):
            return gql.GraphQLList(self.get(name[1:-1]))
        if name in ENUMS:
            return gql.GraphQLEnumType(name, {value: value for value in ENUMS[name].split()})
        if name in UNMODELLED["union"]:
            return gql.GraphQLUnionType(
                name, lambda: [self.get(member) for member in UNMODELLED["union"][name].split()]
            )
        if name in self._inputs:
            fields = self._inputs[name]
            return gql.GraphQLInputObjectType(
                name, lambda: {key: gql.GraphQLInputField(self.get(it.type)) for key, it in fields.items()}
            )
        return gql.GraphQLObjectType(
            name,
            lambda: {key: self._field(f"{name}.{key}", served) for key, served in self._objects[name].items()},
            interfaces=[self._node] if name.removesuffix("SearchResult") in ENTITIES else [],
        )

    def _field(self, path: str, served: Served) -> gql.GraphQLField:
        typed = served.typed
        # The SDK declares every argument, so the schema has those too that we cannot honour.
        refused = typed_names(UNMODELLED["args"].get(path.replace("SearchResult.", "."), ""))
        args = {**typed.args, **refused}
        if served.resolve is None and typed.base.endswith("Connection"):
            args = {**PAGE_ARGS, **args}
        return gql.GraphQLField(
            self.get(typed.type),
            args={name: gql.GraphQLArgument(self.get(it.type)) for name, it in args.items()},
            extensions={"resolve": served.resolve, "fallback": self._fallback(typed), "refused": refused},
        )

    def _fallback(self, typed: Typed) -> Any:
        """What a field gives when its parent has no value for it."""
        if (value := empty_value(typed)) is not None or not typed.required:
            return value
        if typed.base in ENUMS:
            return ENUMS[typed.base].split()[0]
        return "" if typed.base in SCALARS else {}
