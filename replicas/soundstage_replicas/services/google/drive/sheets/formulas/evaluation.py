"""Calling functions as Sheets does: its conversions of arguments, and its rules for arrays where one value is due."""

from collections.abc import Callable, Sequence
from functools import cached_property
from random import Random
from typing import Any, NamedTuple

from soundstage_replicas.services.google.drive.sheets.formulas.budget import CHARACTERS_A_STEP
from soundstage_replicas.services.google.drive.sheets.formulas.cells import Cells, Range
from soundstage_replicas.services.google.drive.sheets.formulas.engine import Code, Engine
from soundstage_replicas.services.google.drive.sheets.formulas.functions.signatures import OF_ONE_VALUE, Function
from soundstage_replicas.services.google.drive.sheets.formulas.precedents import Place, Precedent
from soundstage_replicas.services.google.drive.sheets.formulas.values import (
    Array,
    Error,
    Failure,
    Rows,
    Scalar,
    checked,
    comparable,
    format_of,
    identity,
    plain_text,
    rounded,
)

OUTSIDE = Error("N_A", "Array arguments are of different size.")


class Lambda(NamedTuple):
    call: "Callable[..., Term]"


Term = Scalar | Array | Code | Lambda
Deferred = Callable[[], Term]  # an argument that is not yet evaluated


class Evaluation:
    """Of the formula at one `place`. `is_array` is true within ARRAYFORMULA and the functions that imply it."""

    def __init__(self, place: Place, cells: Cells, engine: Engine) -> None:
        self.place, self.cells, self.engine, self.budget = place, cells, engine, cells.budget
        self.sheet, self.is_array = cells.sheets[place[0]], False
        self.convert = cells.conversions
        self._is_random = False

    def mark_volatile(self) -> None:
        self.cells.precedents.add(Precedent.volatile(self.place[0]))

    @cached_property
    def random(self) -> Random:
        self.mark_volatile()
        self._is_random = True
        return Random(f"{self.cells.book.seed}:{self.sheet.id}:{self.place[1:]}")

    def settled(self, term: Term) -> Scalar | Array:
        if isinstance(term, Lambda):
            return Error("N_A", "Function LAMBDA should be followed by a call containing the actual values.")
        return self.engine.value(term) if isinstance(term, Code) else term

    def one(self, term: Term) -> Scalar:
        """An array gives its first value, and a range that in line with the formula."""
        term = self.settled(term)
        if isinstance(term, Range) and not self.is_array:
            return term.beside(self.place[1:])
        return term.at(0, 0) if isinstance(term, Array) else term

    def array(self, term: Term) -> Array:
        term = self.settled(term)
        return term if isinstance(term, Array) else Array([[term]])

    def is_many(self, term: Term) -> bool:
        """Whether a function that wants one value is applied to each of these."""
        return self.is_array and isinstance(term, Array) and term.size > 1

    def apply(self, function: Function, arguments: Sequence[Any]) -> Term:
        try:
            parameters = function.parameters(len(arguments))
        except Failure as failed:
            return failed.error
        many = [at for at, it in enumerate(arguments) if parameters[at] in OF_ONE_VALUE and self.is_many(it)]
        if not many:
            return self._call(function, parameters, arguments)
        if function.is_operator:
            return self._operate(function, parameters, [self.array(it) for it in arguments])
        return self._apply_to_each(function, parameters, arguments, many)

    def _operate(self, function: Function, parameters: str, arrays: list[Array]) -> Term:
        """The library does it for all of their values at once."""
        height, width = max(it.height for it in arrays), max(it.width for it in arrays)
        self.budget.expect_array(height * width)
        self.budget.expect(height * width)
        operands: list[Scalar | Array] = []
        for number, (kind, array) in enumerate(zip(parameters, arrays, strict=True), 1):
            self.budget.make_array(height * width)
            where = f"Function {function.name} parameter {number}"
            rows = [[self._or_error(kind, it, where) for it in row] for row in array.rows]
            if array.size == 1 and isinstance(rows[0][0], float):
                operands.append(rows[0][0])
            else:
                is_whole = array.size == height * width
                operands.append(
                    Array(rows if is_whole else [[_at(rows, y, x) for x in range(width)] for y in range(height)])
                )
        return self.engine.result(function.body(self, *operands))

    def _or_error(self, kind: str, value: Scalar, where: str) -> Scalar:
        try:
            return self._of_kind(kind, value, where)
        except Failure as failed:
            return failed.error

    def _apply_to_each(self, function: Function, parameters: str, arguments: Sequence[Any], many: list[int]) -> Array:
        """`many` has the places of the arguments that are arrays, though one value is due."""
        given = [
            self.one(it)
            if kind in OF_ONE_VALUE and at not in many
            else self.settled(it)
            if isinstance(it, Code)
            else it
            for at, (kind, it) in enumerate(zip(parameters, arguments, strict=True))
        ]
        known: dict[object, Sequence[Scalar]] = {}

        def each(values: Sequence[Scalar]) -> Sequence[Scalar]:
            key = tuple((identity(it), str(format_of(it))) for it in values)
            if key not in known or self._is_random:
                for at, it in zip(many, values, strict=True):
                    given[at] = it
                result = self.array(self._call(function, parameters, given))
                known[key] = result.row(0).rows[0] if function.widens else [result.at(0, 0)]
            return known[key]

        return self.for_each([arguments[at] for at in many], each)

    def for_each(self, arrays: Sequence[Array], compute: Callable[[Sequence[Scalar]], Sequence[Scalar]]) -> Array:
        """Of their values at each position. One row or column is repeated, and only a column's results can widen."""
        height, width = max(it.height for it in arrays), max(it.width for it in arrays)
        self.budget.expect_array(height * width)
        self.budget.spend(height * width * len(arrays) / 2)
        tables = [it.rows for it in arrays]
        found = [[compute([_at(it, row, column) for it in tables]) for column in range(width)] for row in range(height)]
        return self.padded([row[0] for row in found]) if width == 1 else Array([[it[0] for it in row] for row in found])

    def padded(self, rows: Rows, filler: Scalar = None) -> Array:
        width = max(map(len, rows))
        self.budget.make_array(len(rows) * width)
        return Array([[*it, *[filler] * (width - len(it))] for it in rows])

    def _call(self, function: Function, parameters: str, arguments: Sequence[Any]) -> Term:
        self.budget.spend(1)
        try:
            converted = [
                self._converted(kind, it, f"Function {function.name} parameter {number}", function.takes_code)
                for number, (kind, it) in enumerate(zip(parameters, arguments, strict=True), 1)
            ]
            result: Term = function.body(self, *converted)
        except Failure as failed:
            return failed.error
        return result

    def _converted(self, kind: str, term: Any, where: str, takes_code: bool) -> object:
        if kind in "x_" or (takes_code and isinstance(term, Code) and kind in ("nmr" if term.is_number else "r")):
            return term
        if kind in "ml":
            if isinstance(term := self.settled(term), Array | None):
                return self.array(term)
            return term if isinstance(term, float) else self._converted("n" if kind == "m" else "b", term, where, False)
        if kind in "rga":
            term = self.settled(term)
            return term if kind == "r" or isinstance(term, Array) else self.array(checked(term))
        value = self.one(term)
        return int(self.convert.number(rounded(value), where)) if kind == "i" else self._of_kind(kind, value, where)

    def _of_kind(self, kind: str, value: Scalar, where: str) -> Scalar:
        if isinstance(value, str):
            self.budget.spend(len(value) / CHARACTERS_A_STEP)
        match kind:
            case "n":
                return self.convert.number(value, where)
            case "b":
                return self.convert.boolean(value, where)
            case "t":
                return self.convert.text(value)
            case "s":
                return plain_text(value)
            case "c":
                return self.convert.criterion(value)
            case "q":
                return checked(comparable(value))
        return value if kind == "e" else checked(value)


def _at(rows: Rows, row: int, column: int) -> Scalar:
    row, column = row if len(rows) > 1 else 0, column if len(rows[0]) > 1 else 0
    return rows[row][column] if row < len(rows) and column < len(rows[0]) else OUTSIDE
