"""Functions of numbers that the library lacks, or has with other rules."""

import math
from functools import partial

from soundstage_replicas.services.google.drive.sheets.formulas.evaluation import Evaluation, Term
from soundstage_replicas.services.google.drive.sheets.formulas.functions.signatures import FUNCTIONS, Function, function
from soundstage_replicas.services.google.drive.sheets.formulas.values import (
    Array,
    Scalar,
    checked,
    failure,
    identity,
    with_format,
)


@function("RAND", "")
def _rand(run: Evaluation) -> float:
    return run.random.random()


@function("RANDBETWEEN", "nn")
def _randbetween(run: Evaluation, low: float, high: float) -> float:
    if math.ceil(low) > math.floor(high):
        raise failure("NUM", "Function RANDBETWEEN parameter 2 should be greater than or equal to parameter 1.")
    return float(run.random.randint(math.ceil(low), math.floor(high)))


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


@function("MODE", "m*m")
@function("MODE.SNGL", "m*m")
def _mode(run: Evaluation, *terms: Scalar | Array) -> Scalar:
    """Of several that are as common, the library gives the least, and Google the first."""
    modes = set(map(checked, run.array(run.engine.call("MODE.MULT", *terms)).values()))
    arrays = [run.array(it) for it in terms]
    run.budget.make_array(sum(it.size for it in arrays))
    return next((value for it in arrays for value in it.values() if isinstance(value, float) and value in modes), None)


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
