"""Functions of numbers that the library lacks, or has with other rules."""

import math
from functools import partial
from typing import Any

from soundstage_replicas.services.google.common.errors import Lacking
from soundstage_replicas.services.google.drive.sheets.areas import Area
from soundstage_replicas.services.google.drive.sheets.formulas.cells import Range
from soundstage_replicas.services.google.drive.sheets.formulas.evaluation import Evaluation, Term
from soundstage_replicas.services.google.drive.sheets.formulas.functions.signatures import FUNCTIONS, Function, function
from soundstage_replicas.services.google.drive.sheets.formulas.values import (
    Array,
    Scalar,
    checked,
    column_of,
    failure,
    identity,
    with_format,
)

_SUBTOTALS = "AVERAGE", "COUNT", "COUNTA", "MAX", "MIN", "PRODUCT", "STDEV", "STDEVP", "SUM", "VAR", "VARP"


@function("RAND", "")
def _rand(run: Evaluation) -> float:
    return run.random.random()


@function("RANDBETWEEN", "nn")
def _randbetween(run: Evaluation, low: float, high: float) -> float:
    if math.ceil(low) > math.floor(high):
        raise failure("NUM", "Function RANDBETWEEN parameter 2 should be greater than or equal to parameter 1.")
    return float(run.random.randint(math.ceil(low), math.floor(high)))


def _conditional(name: str, run: Evaluation, tested: Array, criterion: Scalar, values: Array | None = None) -> Term:
    """The range of values takes the size of the one that is tested."""
    if isinstance(values, Range):
        values = run.cells.range(values.sheet, Area.at(*values.area[:2], tested.height, tested.width))
        tested = tested.part(Area(0, 0, values.height, values.width))
    return run.apply(FUNCTIONS[name], [values or tested, tested, criterion])


FUNCTIONS["SUMIF"] = Function("SUMIF", "gv|g", partial(_conditional, "SUMIFS"))
FUNCTIONS["AVERAGEIF"] = Function("AVERAGEIF", "gv|g", partial(_conditional, "AVERAGEIFS"))


@function("SUMPRODUCT", "a*a")
def _sumproduct(run: Evaluation, *arrays: Array) -> Term:
    if len({(it.height, it.width) for it in arrays}) > 1:
        raise failure("VALUE", "SUMPRODUCT has mismatched range sizes.")
    # The library would read text as numbers.
    run.budget.make_array(arrays[0].size * len(arrays))
    numbers = ([[0.0 if isinstance(it, str) else checked(it) for it in row] for row in array.rows] for array in arrays)
    return run.engine.call("SUMPRODUCT", *map(Array, numbers))


@function("AVERAGE.WEIGHTED", "gg*gg")
def _weighted(run: Evaluation, *pairs: Array) -> Term:
    totals = [_sumproduct(run, *pairs[it : it + 2]) for it in range(0, len(pairs), 2)]
    if any(isinstance(value, float) and value < 0 for it in pairs[1::2] for value in it.values()):
        raise failure("VALUE", "Function AVERAGE.WEIGHTED cannot take a negative weight.")
    return run.apply(FUNCTIONS["DIVIDE"], [run.apply(FUNCTIONS["SUM"], it) for it in (totals, pairs[1::2])])


@function("COUNTUNIQUE", "r*r")
def _countunique(run: Evaluation, *terms: Term) -> float:
    arrays = [run.array(it) for it in terms]
    run.budget.make_array(sum(it.size for it in arrays))
    return float(len({identity(value) for it in arrays for value in it.values() if value not in (None, "")}))


@function("COUNTUNIQUEIFS", "ggv*gv")
def _countuniqueifs(run: Evaluation, array: Array, *tests: Any) -> float:
    """The library tests the cells of each value in turn."""
    if any((it.height, it.width) != (array.height, array.width) for it in tests[::2]):
        raise failure("VALUE", "Array arguments to COUNTUNIQUEIFS are of different size.")
    run.budget.make_array(array.size * len(tests))
    groups: dict[object, list[list[Scalar]]] = {}
    for value, *tested in zip(array.values(), *(it.values() for it in tests[::2]), strict=True):
        if value not in (None, ""):
            groups.setdefault(identity(value), []).append(tested)
    count = 0.0
    for rows in groups.values():
        pairs = zip(map(column_of, zip(*rows, strict=True)), tests[1::2], strict=True)
        count += bool(checked(run.one(run.apply(FUNCTIONS["COUNTIFS"], [it for pair in pairs for it in pair]))))
    return count


@function("SUBTOTAL", "ig*g")
def _subtotal(run: Evaluation, code: int, *arrays: Array) -> Term:
    if code // 100 not in (0, 1) or not 1 <= code % 100 <= len(_SUBTOTALS):
        raise failure("VALUE", f"Function SUBTOTAL parameter 1 value is {code}. It is not a valid function code.")
    return run.apply(FUNCTIONS[_SUBTOTALS[code % 100 - 1]], [_without_subtotals(run, it) for it in arrays])


def _without_subtotals(run: Evaluation, array: Array) -> Array:
    if not isinstance(array, Range):
        return array
    if run.cells.book.objects("basicFilter", array.sheet):
        raise Lacking("The function SUBTOTAL of a sheet with a filter")
    values, cells = list(array.values()), (run.cells.cell((array.sheet.key, *it)) for it in array.area.positions())
    is_subtotal = (bool(it and it.formula and "SUBTOTAL(" in it.formula.upper()) for it in cells)
    return column_of(None if skipped else it for it, skipped in zip(values, is_subtotal, strict=True))


@function("PERMUTATIONA", "ii")
def _permutationa(run: Evaluation, count: int, chosen: int) -> Term:
    if min(count, chosen) < 0:
        raise failure("NUM", "Function PERMUTATIONA cannot take a negative number.")
    return run.engine.call("POWER", float(count), float(chosen))


def _formatted_as(kind: str | None, run: Evaluation, value: Scalar) -> Scalar:
    return (
        with_format(float(value), run.convert.number_format(kind) if kind else None)
        if isinstance(value, float)
        else value
    )


for _name, _kind in {"DATE": "DATE", "DOLLARS": "CURRENCY", "PERCENT": "PERCENT", "PURE_NUMBER": None}.items():
    FUNCTIONS[f"TO_{_name}"] = Function(f"TO_{_name}", "v", partial(_formatted_as, _kind))
