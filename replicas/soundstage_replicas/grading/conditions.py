"""Conditions on a row, as `where`, `from` and `to` state them."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from soundstage_replicas.documents import as_list, place
from soundstage_replicas.errors import BadInput
from soundstage_replicas.grading.facts import Mentions, Vocabulary
from soundstage_replicas.grading.operators import FACT_KEYS, OPERATORS, check_operand
from soundstage_replicas.grading.references import as_text
from soundstage_replicas.grading.seen import StoredFile
from soundstage_replicas.long_work import give_way
from soundstage_replicas.store.schema import Column
from soundstage_replicas.wire.http import Json

MAX_NESTING = 32
MAX_SHOWN = 160

_STRUCK_OUT = re.compile(r"~~[^~]+~~")
_DIGEST = re.compile(r"[0-9a-f]{64}")
_ON_ANSWERS = ["eq", "ne", "in", "not_in", "at", *(name for name, it in OPERATORS.items() if it.operand == (str,))]

# Gives the names and prefixes of the world that is being graded.
vocabulary: ContextVar[Callable[[], Vocabulary]] = ContextVar("vocabulary", default=Vocabulary)


@dataclass(frozen=True)
class Comparison:
    path: str
    operator: str
    operand: Any

    def holds(self, row: Json) -> bool:
        return OPERATORS[self.operator].test(self.read(row), self.operand)

    def describe_miss(self, row: Json) -> str:
        return f"{self.path} is {show(self.read(row))}, expected {self.operator} {show(self.operand)}"

    @property
    def column(self) -> str:
        return self.path.partition(".")[0]

    def read(self, row: Json) -> Any:
        value = read_path(row, self.path)
        # The hash itself is for comparing two files, as `${other.content}` does.
        return value.text if isinstance(value, StoredFile) and not _DIGEST.fullmatch(str(self.operand)) else value


@dataclass(frozen=True)
class Mentioning(Comparison):
    """`mentions`, with its `may_mention` and `candidates`."""

    facts: Mentions
    others: dict[str, Mentions]  # the candidates that are not the right one

    def holds(self, row: Json) -> bool:
        return not self.missing(row) and not self.rivals(row)

    def describe_miss(self, row: Json) -> str:
        faults = {"does not mention": self.missing(row), "also mentions": self.rivals(row)}
        said = " and ".join(f"{fault} {show(values)}" for fault, values in faults.items() if values)
        return f"{self.path} is {show(self.read(row))}, which {said}"

    def rivals(self, row: Json) -> list[str]:
        text, known = self._text(row), vocabulary.get()()
        return self.facts.rivals(text, known) + [
            name for name, it in self.others.items() if not it.missing(text, known)
        ]

    def missing(self, row: Json) -> list[str]:
        return self.facts.missing(_STRUCK_OUT.sub(" ", self._text(row)), vocabulary.get()())

    def _text(self, row: Json) -> str:
        value = self.read(row)
        return "" if value is None else as_text(value)


@dataclass(frozen=True)
class Alternatives:
    options: list["Where"]

    def holds(self, row: Json) -> bool:
        return any(option.holds(row) for option in self.options)

    def describe_miss(self, row: Json) -> str:
        return " or ".join(f"({', '.join(option.misses(row))})" for option in self.options)


@dataclass(frozen=True)
class Where:
    conditions: list[Comparison | Alternatives]

    def holds(self, row: Json) -> bool:
        give_way()
        return all(condition.holds(row) for condition in self.conditions)

    def misses(self, row: Json) -> list[str]:
        return [condition.describe_miss(row) for condition in self.conditions if not condition.holds(row)]

    def comparisons(self) -> Iterator[Comparison]:
        for condition in self.conditions:
            if isinstance(condition, Comparison):
                yield condition
            else:
                yield from (it for option in condition.options for it in option.comparisons())

    def keeping(self, is_kept: Callable[[Comparison], bool]) -> "Where":
        """As if every other comparison held."""
        kept: list[Comparison | Alternatives] = []
        for condition in self.conditions:
            if isinstance(condition, Comparison):
                kept += [condition] * is_kept(condition)
            else:
                options = [it.keeping(is_kept) for it in condition.options]
                kept += [Alternatives(options)] * all(it.conditions for it in options)
        return Where(kept)


def parse_where(where: Any, columns: Mapping[str, Column], depth: int = 0) -> Where:
    if not isinstance(where, dict):
        raise BadInput("expected a mapping of columns to predicates")
    if depth > MAX_NESTING:
        raise BadInput(f"`and` and `or` are nested more than {MAX_NESTING} deep")
    conditions: list[Comparison | Alternatives] = []
    for key, value in where.items():
        if key == "and":
            conditions += [it for part in _parse_list(key, value, columns, depth) for it in part.conditions]
        elif key == "or":
            conditions.append(Alternatives(_parse_list(key, value, columns, depth)))
        elif value == {}:
            raise BadInput("the predicate is empty").at(key)
        else:
            conditions += parse_predicate(key, value, columns).conditions
    return Where(conditions)


def _parse_list(key: str, items: Any, columns: Mapping[str, Column], depth: int) -> list[Where]:
    if not isinstance(items, list) or not items:
        raise BadInput(f"`{key}` takes a list of conditions")
    parsed = []
    for index, item in enumerate(items):
        with place(key, index):
            parsed.append(parse_where(item, columns, depth + 1))
    return parsed


def parse_predicate(path: str, predicate: Any, columns: Mapping[str, Column]) -> Where:
    check_path(path, columns)
    operands = predicate if isinstance(predicate, dict) else {"eq": predicate}
    with place(path):
        others = {name: operand for name, operand in operands.items() if name not in FACT_KEYS}
        for name, operand in others.items():
            check_operand(name, operand)
        return Where([*(Comparison(path, *it) for it in others.items()), *_parse_facts(path, operands)])


def _parse_facts(path: str, operands: Json) -> list[Comparison]:
    if "mentions" in operands:
        facts = Mentions(operands["mentions"], operands.get("may_mention", []))
        wanted = [it for key in FACT_KEYS[:2] for item in as_list(operands.get(key, [])) for it in as_list(item)]
        candidates = (it for it in as_list(operands.get("candidates", [])) if it not in wanted)
        others = {as_text(it): Mentions([it]) for it in candidates}
        return [Mentioning(path, "mentions", operands["mentions"], facts, others)]
    for key in operands.keys() & FACT_KEYS:
        raise BadInput(f"{key} needs mentions beside it", culprit=key)
    return []


def parse_answer(predicate: Any, depth: int = 0) -> Where:
    """Conditions on the row `{"answer": text}`: a predicate, a list of them, or `and` and `or` of them."""
    if depth > MAX_NESTING:
        raise BadInput(f"`and` and `or` are nested more than {MAX_NESTING} deep")
    if predicate in ({}, []):
        raise BadInput("the predicate is empty")
    if isinstance(predicate, list):
        return Where([it for part in predicate for it in parse_answer(part, depth + 1).conditions])
    operands = predicate if isinstance(predicate, dict) else {"eq": predicate}
    conditions: list[Comparison | Alternatives] = [*_parse_facts("answer", operands)]
    for name, operand in operands.items():
        if name in ("and", "or") and (not isinstance(operand, list) or not operand):
            raise BadInput(f"`{name}` takes a list of predicates")
        if name == "and":
            conditions += parse_answer(operand, depth + 1).conditions
        elif name == "or":
            conditions.append(Alternatives([parse_answer(it, depth + 1) for it in operand]))
        elif name not in FACT_KEYS:
            # An answer is always text, so `contains: 63` means its digits.
            text = [*map(as_text, operand)] if isinstance(operand, list) else as_text(operand)
            if name not in _ON_ANSWERS:
                raise BadInput.unknown("operator for an answer", name, [*_ON_ANSWERS, *FACT_KEYS])
            check_operand(name, text)
            conditions.append(Comparison("answer", name, text))
    return Where(conditions)


def check_path(path: str, columns: Mapping[str, Column]) -> None:
    column, dot, _ = str(path).partition(".")
    if column not in columns:
        raise BadInput.unknown("column", column, columns)
    if dot and columns[column].type != "JSON_TEXT":
        raise BadInput(f"the column {column!r} does not hold JSON", culprit=column).at(path)


def read_path(row: Json, path: str) -> Any:
    """The value at `column.key.key`, where a key may have dots of its own. What is missing reads as null."""
    column, *keys = path.split(".")
    value: Any = row.get(column)
    while keys:
        if isinstance(value, list):
            value = {str(index): item for index, item in enumerate(value)}
        if not isinstance(value, dict):
            return None
        length = next((it for it in range(len(keys), 1, -1) if ".".join(keys[:it]) in value), 1)
        value, keys = value.get(".".join(keys[:length])), keys[length:]
    return value


def show(value: Any, limit: int | None = MAX_SHOWN) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if limit is None or len(text) <= limit else f"{text[:limit]}…"
