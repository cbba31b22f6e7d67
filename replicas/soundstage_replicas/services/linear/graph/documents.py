"""Parsing and validating a request's document, and telling our gaps from the agent's mistakes."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import graphql as gql

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.linear.errors import InvalidRequest, too_complex
from soundstage_replicas.services.linear.model.unmodelled import UNMODELLED

MAX_QUERY_CHARACTERS = 200_000
MAX_TOKENS = 15_000
MAX_ERRORS = 10

# The planner checks for conflicting fields. This rule takes time that grows with the square of their number.
_RULES = [rule for rule in gql.specified_rules if rule is not gql.OverlappingFieldsCanBeMergedRule]
_UNKNOWN_NAMES = (
    re.compile(r"Cannot query field '(?P<name>\w+)' on type '(?P<owner>\w+)'"),
    re.compile(r"type '(?P<owner>\w+)' not to include unknown field '(?P<name>\w+)'"),
)


@dataclass(frozen=True)
class Checked:
    document: gql.DocumentNode
    errors: list[gql.GraphQLError]


def check(schema: gql.GraphQLSchema, text: str) -> Checked:
    if len(text) > MAX_QUERY_CHARACTERS:
        raise too_complex(f"A query may have at most {MAX_QUERY_CHARACTERS} characters.")
    try:
        return _check(schema, text)
    except gql.GraphQLSyntaxError as error:
        raise InvalidRequest("GRAPHQL_PARSE_FAILED", describe(error)) from None


@lru_cache(maxsize=256)
def _check(schema: gql.GraphQLSchema, text: str) -> Checked:
    document = gql.parse(text, max_tokens=MAX_TOKENS, allow_empty_selection_sets=False)
    return Checked(document, gql.validate(schema, document, _RULES, max_errors=MAX_ERRORS))


def describe(error: gql.GraphQLError) -> Json:
    """An error as Linear's JavaScript server words it."""
    entry: Any = error.formatted
    message = re.sub(
        r"Expected value of type ('\w+') not to include unknown field ('\w+')"
        r"(\. Did you mean .*\?)?(,|\.)? [Ff]ound: .*",
        lambda it: f"Field {it[2]} is not defined by type {it[1]}{it[3] or '.'}",
        entry["message"],
    )
    return {**entry, "message": message.replace("'", '"')[:1000]}


def find_gap(errors: list[gql.GraphQLError]) -> str | None:
    """Which of the names that validation refused are real at Linear."""
    unknown = [found for error in errors for pattern in _UNKNOWN_NAMES if (found := pattern.search(error.message))]
    real = [f"{it['owner']}.{it['name']}" for it in unknown if _is_real(it["owner"], it["name"])]
    return f"Linear's {', '.join(dict.fromkeys(real))} is not replicated" if real else None


def _is_real(owner: str, name: str) -> bool:
    family = owner.removeprefix("Nullable").replace("CollectionFilter", "Filter")
    return name in UNMODELLED["lacks"].get(family, "").split()
