"""The grammar of `q`. It joins terms with and, or, not and brackets, and is turned into SQL."""

import re
from collections.abc import Callable
from typing import NamedTuple

from soundstage_replicas.services.google.common.errors import GoogleError
from soundstage_replicas.services.google.drive.files.errors import invalid_value

MAX_CHARACTERS, MAX_TERMS, MAX_DEPTH = 30_000, 500, 12
COMPARISONS = "=", "!=", "<", "<=", ">", ">="

_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[<>!]=|[\w./]+|(['"]).*|\S""", re.DOTALL)
_BOOLEANS = {"true": True, "false": False}


class Term(NamedTuple):
    """Such as `name contains 'x'`. For `'x' in parents` the operator is `in`, and for `has` the value is a pair."""

    field: str
    operator: str
    value: str | bool | tuple[str, str | None]


def bad_query() -> GoogleError:
    return invalid_value("q")


def _too_complex(limit: str) -> GoogleError:
    return invalid_value("q", f"The query is too complex. It may have at most {limit}.")


class Parser:
    """`sql_of` gives each term as a condition that is never null."""

    def __init__(self, query: str, sql_of: Callable[[Term], str]) -> None:
        if len(query) > MAX_CHARACTERS:
            raise _too_complex(f"{MAX_CHARACTERS} characters")
        found = list(_TOKEN.finditer(query))
        if found and found[-1][1]:  # a quote that is never closed
            raise bad_query()
        self._tokens = [it[0] for it in reversed(found)]
        self._sql_of, self._terms = sql_of, 0

    def parse(self) -> str:
        sql = self._expression(0) if self._tokens else "1"
        if self._tokens:
            raise bad_query()
        return sql

    def _expression(self, depth: int) -> str:
        """SQL too binds `and` more tightly than `or`."""
        parts = [self._operand(depth)]
        while joiner := self._accept("and", "or"):
            parts += joiner, self._operand(depth)
        return " ".join(parts)

    def _operand(self, depth: int) -> str:
        is_negated = False
        while self._accept("not"):
            is_negated = not is_negated
        if not self._accept("("):
            sql = self._sql_of(self._term())
        elif depth == MAX_DEPTH:
            raise _too_complex(f"{MAX_DEPTH} levels of brackets")
        else:
            sql = self._expression(depth + 1)
            self._expect(")")
        return f"not ({sql})" if is_negated else f"({sql})"

    def _term(self) -> Term:
        self._terms += 1
        if self._terms > MAX_TERMS:
            raise _too_complex(f"{MAX_TERMS} terms")
        if self._is_at_text():
            value = self._text()
            self._expect("in")
            return Term(self._next(), "in", value)
        field, operator = self._next(), self._accept(*COMPARISONS, "contains", "in", "has")
        if operator is None:
            return Term(field, "=", True)
        if operator == "has":
            return Term(field, operator, self._pair())
        return Term(field, operator, self._text() if self._is_at_text() else _BOOLEANS[self._expect(*_BOOLEANS)])

    def _pair(self) -> tuple[str, str | None]:
        self._expect("{")
        found: dict[str, str] = {}
        while not found or self._accept("and"):
            name = self._expect(*(it for it in ("key", "value") if it not in found))
            self._expect("=")
            found[name] = self._text()
        self._expect("}")
        if "key" not in found:
            raise bad_query()
        return found["key"], found.get("value")

    def _is_at_text(self) -> bool:
        return bool(self._tokens) and self._tokens[-1][0] in "'\""

    def _text(self) -> str:
        if not self._is_at_text():
            raise bad_query()
        return re.sub(r"\\(.)", r"\1", self._next()[1:-1], flags=re.DOTALL)

    def _next(self) -> str:
        if not self._tokens:
            raise bad_query()
        return self._tokens.pop()

    def _accept(self, *words: str) -> str | None:
        return self._next().lower() if self._tokens and self._tokens[-1].lower() in words else None

    def _expect(self, *words: str) -> str:
        if (found := self._accept(*words)) is None:
            raise bad_query()
        return found
