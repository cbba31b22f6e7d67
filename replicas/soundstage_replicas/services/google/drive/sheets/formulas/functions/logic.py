"""Functions that choose between their arguments, that call a LAMBDA, or that say what a value is."""

from collections.abc import Sequence
from typing import TypeVar

from soundstage_replicas.services.google.drive.sheets.formats import DATE_TYPES
from soundstage_replicas.services.google.drive.sheets.formulas.cells import Range
from soundstage_replicas.services.google.drive.sheets.formulas.evaluation import Deferred, Evaluation, Lambda, Term
from soundstage_replicas.services.google.drive.sheets.formulas.functions.signatures import FUNCTIONS, Function, function
from soundstage_replicas.services.google.drive.sheets.formulas.values import (
    ERRORS,
    Array,
    Error,
    Failure,
    Scalar,
    checked,
    failure,
    format_of,
)

Choice = TypeVar("Choice")


@function("ARRAYFORMULA", "a")
@function("UPLUS", "x")
def _same(run: Evaluation, term: Term) -> Term:
    return term


@function("IF", "x_|_")
def _if(run: Evaluation, condition: Term, then: Deferred, otherwise: Deferred = lambda: False) -> Term:
    where = "Function IF parameter 1"
    if not run.is_many(condition):
        return then() if run.convert.boolean(run.one(condition), where) else otherwise()

    def choose(values: Sequence[Scalar]) -> list[Scalar]:
        try:
            return [values[1] if run.convert.boolean(values[0], where) else values[2]]
        except Failure as failed:
            return [failed.error]

    return run.for_each([run.array(it) for it in (condition, then(), otherwise())], choose)


@function("IFERROR", "x|_")
def _iferror(run: Evaluation, term: Term, instead: Deferred = lambda: None) -> Term:
    return _unless(run, term, instead, set(ERRORS))


@function("IFNA", "x|_")
def _ifna(run: Evaluation, term: Term, instead: Deferred = lambda: None) -> Term:
    return _unless(run, term, instead, {"N_A"})


def _unless(run: Evaluation, term: Term, instead: Deferred, types: set[str]) -> Term:
    def is_caught(value: Scalar) -> bool:
        return isinstance(value, Error) and value.type in types

    array = run.array(term)
    if array.size == 1:
        return instead() if is_caught(value := array.at(0, 0)) else value
    other = run.array(instead()) if any(map(is_caught, array.values())) else Array([[None]])
    return run.for_each([array, other], lambda it: [it[1] if is_caught(it[0]) else it[0]])


@function("IFS", "ee*ee")
def _ifs(run: Evaluation, *pairs: Scalar) -> Scalar:
    for at in range(0, len(pairs), 2):
        if run.convert.boolean(pairs[at], f"Function IFS parameter {at + 1}"):
            return pairs[at + 1]
    return Error("N_A", "No match.")


@function("SWITCH", "vee*e")
def _switch(run: Evaluation, value: Scalar, *cases: Scalar) -> Scalar:
    for case, result in zip(cases[::2], cases[1::2], strict=False):
        if checked(run.one(run.apply(FUNCTIONS["EQ"], [value, case]))):
            return result
    return cases[-1] if len(cases) % 2 else Error("N_A", "No matches are found in SWITCH evaluation.")


@function("CHOOSE", "x_*_")
def _choose(run: Evaluation, index: Term, *choices: Deferred) -> Term:
    if run.is_many(index):
        return run.apply(Function("CHOOSE", "ie*e", _chosen), [index, *(it() for it in choices)])
    return _chosen(run, int(run.convert.number(run.one(index), "Function CHOOSE parameter 1")), *choices)()


def _chosen(run: Evaluation, index: int, *choices: Choice) -> Choice:
    if not 1 <= index <= len(choices):
        valid = f"Valid values are between 1 and {len(choices)} inclusive."
        raise failure("NUM", f"Function CHOOSE parameter 1 value is {index}. {valid}")
    return choices[index - 1]


@function("ISBETWEEN", "qqq|bb")
def _isbetween(run: Evaluation, value: Scalar, low: Scalar, high: Scalar, *included: bool) -> bool:
    has_low, has_high = (*included, True, True)[:2]
    tests = ("GTE" if has_low else "GT", low), ("LTE" if has_high else "LT", high)
    return all(run.one(run.apply(FUNCTIONS[name], [value, bound])) for name, bound in tests)


@function("ERROR.TYPE", "e")
def _error_type(run: Evaluation, value: Scalar) -> Scalar:
    if isinstance(value, Error):
        return list(ERRORS).index(value.type) + 1.0
    return Error("N_A", "Function ERROR.TYPE parameter 1 value is not an error.")


@function("TYPE", "r")
def _type(run: Evaluation, term: Scalar | Array) -> float:
    if isinstance(term, Array) and term.size > 1:
        return 64.0
    return {str: 2.0, bool: 4.0, Error: 16.0}.get(type(run.one(term)), 1.0)


@function("ISREF", "x")
def _isref(run: Evaluation, term: Term) -> bool:
    return isinstance(term, Range)


@function("ISDATE", "e")
def _isdate(run: Evaluation, value: Scalar) -> bool:
    number = run.convert.typed_number(value) if isinstance(value, str) else value
    return (format_of(number) or {}).get("type") in DATE_TYPES


@function("MAP", "gx*x")
def _map(run: Evaluation, *arguments: Term) -> Array:
    arrays, called = [run.array(it) for it in arguments[:-1]], _lambda(arguments[-1])
    if len({(it.height, it.width) for it in arrays}) > 1:
        raise failure("N_A", "Array arguments to MAP are of different size.")
    run.budget.expect(arrays[0].size)
    places = [[(row, column) for column in range(arrays[0].width)] for row in range(arrays[0].height)]
    tables = [_cells(it) for it in arrays]
    return _joined(run, [[called.call(*(it[y][x] for it in tables)) for y, x in row] for row in places])


@function("BYROW", "gx")
def _byrow(run: Evaluation, array: Array, called: Term) -> Array:
    return _joined(run, [[_lambda(called).call(it)] for it in map(_whole(array).row, range(array.height))])


@function("BYCOL", "gx")
def _bycol(run: Evaluation, array: Array, called: Term) -> Array:
    return _joined(run, [[_lambda(called).call(it) for it in map(_whole(array).column, range(array.width))]])


@function("MAKEARRAY", "iix")
def _makearray(run: Evaluation, height: int, width: int, called: Term) -> Array:
    if min(height, width) < 1:
        raise failure("NUM", "Function MAKEARRAY needs at least one row and one column.")
    run.budget.expect_array(height * width)
    run.budget.expect(height * width * 2)
    call = _lambda(called).call
    return _joined(run, [[call(row + 1.0, column + 1.0) for column in range(width)] for row in range(height)])


@function("REDUCE", "rgx")
def _reduce(run: Evaluation, total: Scalar | Array, array: Array, called: Term) -> Term:
    for it in (it for row in _cells(array) for it in row):
        total = run.settled(_lambda(called).call(total, it))
    return total


@function("SCAN", "egx")
def _scan(run: Evaluation, total: Scalar, array: Array, called: Term) -> Array:
    call = _lambda(called).call
    return Array([[total := run.one(call(total, it)) for it in row] for row in _cells(array)])


def _lambda(term: Term) -> Lambda:
    if not isinstance(term, Lambda):
        raise failure("VALUE", "Argument must be a lambda.")
    return term


def _whole(array: Array) -> Array:
    """A range is read at once, so that the formula has one precedent and not one for each part."""
    _ = array.rows
    return array


def _cells(array: Array) -> Sequence[Sequence[Scalar | Array]]:
    """Those of a range stay references, for ROW and OFFSET."""
    if not isinstance(_whole(array), Range):
        return array.rows
    return [[row.column(it) for it in range(array.width)] for row in map(array.row, range(array.height))]


def _joined(run: Evaluation, results: list[list[Term]]) -> Array:
    """One column of results may be rows, and one row of them may be columns."""
    arrays = [[run.array(it) for it in row] for row in results]
    if len(arrays[0]) == 1 and all(row[0].height == 1 for row in arrays):
        return run.padded([row[0].rows[0] for row in arrays])
    if len(arrays) == 1 and all(it.width == 1 for it in arrays[0]):
        return run.padded([list(it.values()) for it in arrays[0]]).transposed()
    if any(it.size > 1 for row in arrays for it in row):
        raise failure("VALUE", "Single value expected. Nested array results are not supported.")
    return Array([[it.at(0, 0) for it in row] for row in arrays])
