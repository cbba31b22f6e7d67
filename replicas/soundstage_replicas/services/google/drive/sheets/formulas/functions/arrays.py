"""Functions that make arrays or rearrange them. Google's take other arguments than the library's, and keep formats."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from soundstage_replicas.services.google.common.errors import Lacking
from soundstage_replicas.services.google.drive.sheets.areas import Area
from soundstage_replicas.services.google.drive.sheets.formulas.evaluation import Evaluation, Term
from soundstage_replicas.services.google.drive.sheets.formulas.functions.signatures import FUNCTIONS, Function, function
from soundstage_replicas.services.google.drive.sheets.formulas.values import (
    Array,
    Error,
    Rows,
    Scalar,
    checked,
    column_of,
    comparable,
    failure,
    identity,
)

_PADDING = Error("N_A", "The arrays are of different size.")


def literal(run: Evaluation, rows: list[list[Array]]) -> Array:
    """What braces make of their parts."""
    if not (rows and rows[0]):
        raise failure("REF", "Reference does not exist.")
    if any(it.height != row[0].height for row in rows for it in row):
        raise failure("REF", "Function ARRAY_ROW has mismatched row size.")
    if len({sum(it.width for it in row) for row in rows}) > 1:
        raise failure("VALUE", "In ARRAY_LITERAL, an Array Literal was missing values for one or more rows.")
    return _vstack(run, *(_hstack(run, *row) for row in rows))


@function("VSTACK", "r*r")
def _vstack(run: Evaluation, *terms: Term) -> Array:
    arrays = [run.array(it) for it in terms]
    run.budget.expect_array(sum(it.size for it in arrays))
    return run.padded([row for it in arrays for row in it.rows], _PADDING)


@function("HSTACK", "r*r")
def _hstack(run: Evaluation, *terms: Term) -> Array:
    arrays = [run.array(it) for it in terms]
    run.budget.expect_array(sum(it.size for it in arrays))
    return _vstack(run, *(it.transposed() for it in arrays)).transposed() if len(arrays) > 1 else arrays[0]


@function("TRANSPOSE", "g")
def _transpose(run: Evaluation, array: Array) -> Array:
    run.budget.make_array(array.size)
    return array.transposed()


@function("FLATTEN", "g*g")
def _flatten(run: Evaluation, *arrays: Array) -> Array:
    run.budget.make_array(sum(it.size for it in arrays))
    return column_of(value for it in arrays for value in it.values())


@function("TOCOL", "g|ib")
def _tocol(run: Evaluation, array: Array, ignored: int = 0, by_column: bool = False) -> Array:
    if ignored not in range(4):
        raise failure("VALUE", "Parameter 2 should be between 0 and 3 inclusive.")
    run.budget.make_array(array.size)
    values = (array.transposed() if by_column else array).values()
    kept = [[it] for it in values if not ((ignored & 1 and it is None) or (ignored & 2 and isinstance(it, Error)))]
    return _some(kept, "REF", "Reference does not exist.")


@function("TOROW", "g|ib")
def _torow(run: Evaluation, *arguments: Any) -> Array:
    return _tocol(run, *arguments).transposed()


@function("WRAPROWS", "gi|e")
def _wraprows(run: Evaluation, array: Array, width: int, filler: Scalar = _PADDING) -> Array:
    if width < 1 or min(array.height, array.width) > 1:
        raise failure("NUM" if width < 1 else "VALUE", "One row or column can be wrapped, after at least one value.")
    run.budget.make_array(array.size + width)
    values = [*array.values(), *[filler] * (-array.size % width)]
    return Array([values[it : it + width] for it in range(0, len(values), width)])


@function("WRAPCOLS", "gi|e")
def _wrapcols(run: Evaluation, *arguments: Any) -> Array:
    return _wraprows(run, *arguments).transposed()


@function("ARRAY_CONSTRAIN", "gii")
def _constrain(run: Evaluation, array: Array, height: int, width: int) -> Array:
    if min(height, width) < 1:
        raise failure("REF" if min(height, width) == 0 else "NUM", "Reference does not exist.")
    return array.part(Area(0, 0, min(height, array.height), min(width, array.width)))


@function("CHOOSEROWS", "gg*g")
def _chooserows(run: Evaluation, array: Array, *chosen: Array) -> Array:
    run.budget.make_array(sum(it.size for it in chosen) * array.width)
    numbers = [int(run.convert.number(value, "A row or a column")) for it in chosen for value in it.values()]
    if not all(0 < abs(it) <= array.height for it in numbers):
        raise failure("VALUE", f"Valid values are between {-array.height} and {array.height} inclusive, and not 0.")
    return Array([array.rows[it - (it > 0)] for it in numbers])


@function("CHOOSECOLS", "gg*g")
def _choosecols(run: Evaluation, array: Array, *chosen: Array) -> Array:
    return _chooserows(run, _transpose(run, array), *chosen).transposed()


@function("SEQUENCE", "i|inn")
def _sequence(run: Evaluation, height: int, width: int = 1, start: float = 1.0, step: float = 1.0) -> Term:
    _check_size(run, "SEQUENCE", height, width)
    return run.engine.call("SEQUENCE", float(height), float(width), start, step)


@function("RANDARRAY", "|ii")
def _randarray(run: Evaluation, height: int = 1, width: int = 1) -> Array:
    _check_size(run, "RANDARRAY", height, width)
    return Array([[run.random.random() for _ in range(width)] for _ in range(height)])


@function("MUNIT", "i")
def _munit(run: Evaluation, size: int) -> Array:
    _check_size(run, "MUNIT", size, size)
    return Array([[float(row == column) for column in range(size)] for row in range(size)])


def _check_size(run: Evaluation, name: str, height: int, width: int) -> None:
    if min(height, width) < 1:
        raise failure("NUM", f"The size of {name} should be greater than or equal to 1.")
    run.budget.expect_array(height * width)
    run.budget.spend(height * width / 4)


@function("FILTER", "aa*a")
def _filter(run: Evaluation, array: Array, *conditions: Array) -> Array:
    run.budget.make_array(array.size * (1 + len(conditions)))
    by_rows = all((it.height, it.width) == (array.height, 1) for it in conditions)
    if not (by_rows or all((it.height, it.width) == (1, array.width) for it in conditions)):
        raise failure("N_A", f"FILTER has mismatched range sizes. Expected row count: {array.height}. column count: 1.")
    tests = zip((array if by_rows else array.transposed()).rows, *(it.values() for it in conditions), strict=True)
    rows = [row for row, *passed in tests if all(isinstance(it, bool | float) and it for it in passed)]
    found = _some(rows, "N_A", "No matches are found in FILTER evaluation.")
    return found if by_rows else found.transposed()


@function("UNIQUE", "g|bb")
def _unique(run: Evaluation, array: Array, by_column: bool = False, only_once: bool = False) -> Array:
    """Unlike the library's, it tells capitals from small letters."""
    run.budget.make_array(array.size * 2)
    groups: dict[object, list[Sequence[Scalar]]] = {}
    for row in (array.transposed() if by_column else array).rows:
        groups.setdefault(tuple(map(identity, row)), []).append(row)
    found = _some([it[0] for it in groups.values() if len(it) == 1 or not only_once], "N_A", "No unique values.")
    return found.transposed() if by_column else found


@function("SORT", "a*aa")
def _sort(run: Evaluation, array: Array, *keys: Array) -> Array:
    return Array([array.rows[it] for it, _ in _ordered(run, array, keys)])


@function("SORTN", "a|xx*aa")
def _sortn(run: Evaluation, array: Array, count: Term = None, ties: Term = None, *keys: Array) -> Array:
    most = 1 if count is None else int(run.convert.number(run.one(count), "Function SORTN parameter 2"))
    mode, ordered = run.convert.number(run.one(ties), "Function SORTN parameter 3"), _ordered(run, array, keys)
    if most < 1 or mode not in range(4):
        raise failure("VALUE", "Function SORTN needs a count of at least 1, and a mode for ties from 0 to 3.")
    firsts = {key: row for row, key in reversed(ordered)}
    distinct = [(row, key) for row, key in ordered if firsts[key] == row]
    rows = (distinct if mode > 1 else ordered)[:most]
    if mode in (1, 3):
        wanted = {key for _, key in rows}
        rows = [it for it in ordered if it[1] in wanted]
    return Array([array.rows[row] for row, _ in rows])


def _ordered(run: Evaluation, array: Array, keys: Sequence[Array]) -> list[tuple[int, object]]:
    """Each row's index, with what it is sorted by. `keys` has columns or their numbers, each with its direction."""
    columns = [_sort_column(run, array, it) for it in keys[::2]] or list(map(array.column, range(array.width)))
    directions = [run.convert.boolean(it.at(0, 0), "Function SORT") for it in keys[1::2]] or [True] * array.width
    run.budget.make_array(array.height * len(columns) * 3)
    ranks, order = [list(map(_rank, it.values())) for it in columns], list(range(array.height))
    for rank, is_ascending in reversed(list(zip(ranks, directions, strict=True))):
        order.sort(key=rank.__getitem__, reverse=not is_ascending)
        order.sort(key=[it == _rank(None) for it in rank].__getitem__)  # blanks come last either way
    return [(row, tuple(it[row] for it in ranks)) for row in order]


def _sort_column(run: Evaluation, array: Array, key: Array) -> Array:
    if (key.height, key.width) == (array.height, 1) and array.height > 1:
        return key
    if key.size > 1:
        raise failure("N_A", f"SORT has mismatched range sizes. Expected row count: {array.height}. column count: 1.")
    number = int(run.convert.number(key.at(0, 0), "Function SORT")) if array.height > 1 else 1
    if not 1 <= number <= array.width:
        raise failure("VALUE", f"The column to sort by should be between 1 and {array.width} inclusive.")
    return array.column(number - 1)


def _rank(value: Scalar) -> tuple[int, float | str]:
    if isinstance(value, str):
        return 1, str(comparable(value))
    if isinstance(value, bool | float):
        return 2 if isinstance(value, bool) else 0, value
    return 3 if value else 4, 0


@function("MMULT", "aa")
def _mmult(run: Evaluation, left: Array, right: Array) -> Array:
    if left.width != right.height:
        raise failure("VALUE", "Function MMULT has incompatible matrix sizes.")
    if not all(isinstance(checked(value), float) for it in (left, right) for value in it.values()):
        raise failure("VALUE", "Function MMULT expects number values.")
    run.budget.expect(left.height * right.width * 3)
    rows, columns = map(left.row, range(left.height)), [right.column(it).transposed() for it in range(right.width)]
    return Array([[run.one(run.engine.call("SUMPRODUCT", row, it)) for it in columns] for row in rows])


def _of_library(name: str, run: Evaluation, *arguments: Scalar | Array) -> Term:
    arrays = [it for it in arguments if isinstance(it, Array)]
    if name in ("GROWTH", "LINEST", "LOGEST", "TREND") and any(it.size != arrays[0].size for it in arrays[1:2]):
        raise Lacking(f"The function {name} of several variables")
    run.budget.spend(arrays[0].size * arrays[-1].size / 1000 if name == "FREQUENCY" else 0)
    return run.engine.call(name, *arguments)


for _name, _signature in {
    "FREQUENCY": "gg",
    "GROWTH": "g|rrb",
    "LINEST": "g|rbb",
    "LOGEST": "g|rbb",
    "MODE.MULT": "g*g",
    "TREND": "g|rrb",
}.items():
    FUNCTIONS[_name] = Function(_name, _signature, partial(_of_library, _name))


def _some(rows: Rows, kind: str, message: str) -> Array:
    if not rows:
        raise failure(kind, message)
    return Array(rows)
