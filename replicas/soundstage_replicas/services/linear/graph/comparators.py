"""The comparators of a filter, as types and as SQL."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from soundstage_replicas.plugin import Json, format_time
from soundstage_replicas.services.linear.graph.scalars import day, instant
from soundstage_replicas.services.linear.graph.sql import Query
from soundstage_replicas.services.linear.model.notation import Typed

# {0} is the column and {1} the operand.
_EQUALITY = {"eq": "{0} IS {1}", "neq": "{0} IS NOT {1}"}
_MEMBERSHIP = {**_EQUALITY, "in": "{0} IN {1}", "nin": "({0} IN {1}) IS NOT 1"}
_ORDER = {**_MEMBERSHIP, "lt": "{0} < {1}", "lte": "{0} <= {1}", "gt": "{0} > {1}", "gte": "{0} >= {1}"}
_TEXT = {
    **_MEMBERSHIP,
    "eqIgnoreCase": "casefold({0}) IS casefold({1})",
    "neqIgnoreCase": "casefold({0}) IS NOT casefold({1})",
    "contains": "instr({0}, {1}) > 0",
    "notContains": "(instr({0}, {1}) > 0) IS NOT 1",
    "containsIgnoreCase": "instr(casefold({0}), casefold({1})) > 0",
    "notContainsIgnoreCase": "(instr(casefold({0}), casefold({1})) > 0) IS NOT 1",
    "containsIgnoreCaseAndAccent": "instr(unaccent(casefold({0})), unaccent(casefold({1}))) > 0",
    "startsWith": "instr({0}, {1}) = 1",
    "notStartsWith": "instr({0}, {1}) IS NOT 1",
    "startsWithIgnoreCase": "instr(casefold({0}), casefold({1})) = 1",
    "endsWith": "substr({0}, length({0}) - length({1}) + 1) = {1}",
    "notEndsWith": "substr({0}, length({0}) - length({1}) + 1) IS NOT {1}",
}
_NULL = {"null": "({0} IS NULL) = {1}"}


@dataclass(frozen=True)
class Comparator:
    scalar: str
    operators: dict[str, str]
    combines: str | None = None  # the comparator that its `and` and `or` hold

    @property
    def fields(self) -> dict[str, Typed]:
        special = {"in": f"[{self.scalar}!]", "nin": f"[{self.scalar}!]", "null": "Boolean"}
        groups = dict.fromkeys(("and", "or"), Typed(f"[{self.combines}!]")) if self.combines else {}
        return {**{name: Typed(special.get(name, self.scalar)) for name in self.operators}, **groups}

    def tests(self, query: Query, column: str, given: Json, convert: Callable[[Any], Any]) -> list[str]:
        return [
            self.operators[name].format(column, self._operand(query, name, operand, convert))
            for name, operand in given.items()
            if name in self.operators and (operand is not None or name in _EQUALITY)
        ]

    def _operand(self, query: Query, name: str, operand: Any, convert: Callable[[Any], Any]) -> str:
        if isinstance(operand, list):
            return query.bind_list([convert(item) for item in operand])
        return query.bind(operand if name == "null" or operand is None else convert(operand))


COMPARATORS = {
    "IDComparator": Comparator("ID", _MEMBERSHIP),
    "IssueIDComparator": Comparator("ID", _MEMBERSHIP),
    "BooleanComparator": Comparator("Boolean", _EQUALITY),
    "RelationExistsComparator": Comparator("Boolean", _EQUALITY),
    "StringComparator": Comparator("String", _TEXT),
    "SourceTypeComparator": Comparator("String", _TEXT),
    "NullableStringComparator": Comparator("String", {**_TEXT, **_NULL}),
    "ContentComparator": Comparator(
        "String", {"contains": _TEXT["containsIgnoreCase"], "notContains": _TEXT["notContainsIgnoreCase"]}
    ),
    "NumberComparator": Comparator("Float", _ORDER),
    "NullableNumberComparator": Comparator("Float", {**_ORDER, **_NULL}),
    "EstimateComparator": Comparator("Float", {**_ORDER, **_NULL}, combines="NullableNumberComparator"),
    "DateComparator": Comparator("DateTimeOrDuration", _ORDER),
    "NullableDateComparator": Comparator("DateTimeOrDuration", {**_ORDER, **_NULL}),
    "NullableTimelessDateComparator": Comparator("TimelessDateOrDuration", {**_ORDER, **_NULL}),
}


def comparator_for(typed: Typed) -> str:
    kinds = {"Float": "Number", "Int": "Number", "DateTime": "Date"}
    return f"{'' if typed.required else 'Nullable'}{kinds.get(typed.base, typed.base)}Comparator"


def as_stored(query: Query, scalar: str, value: Any) -> Any:
    """An operand, in the form of a column that holds this scalar."""
    if scalar == "DateTime":
        return format_time(instant(value, query.call.now))
    return day(value, query.call.now).isoformat() if scalar == "TimelessDate" else value
