"""Functions of numbers that the library lacks, or has with other rules."""

import math
from functools import partial
from typing import Any

from soundstage_replicas.services.google.common.errors import Lacking
from soundstage_replicas.services.google.drive.sheets.formulas.evaluation import Evaluation, Term
from soundstage_replicas.services.google.drive.sheets.formulas.functions.signatures import FUNCTIONS, Function, function
from soundstage_replicas.services.google.drive.sheets.formulas.values import (
    Array,
    Error,
    Scalar,
    checked,
    failure,
    format_of,
    identity,
    rounded,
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


def _to_multiple(name: str, run: Evaluation, number: float, factor: float = 1.0, mode: float = 0.0) -> Scalar:
    """One that is a multiple to 15 digits stays, where the library would find that FLOOR(0.3, 0.1) is 0.2."""
    if mode and number < 0:  # the library takes no mode
        name = "FLOOR.MATH" if name == "CEILING.MATH" else "CEILING.MATH"
    times = float(f"{number / factor:.15g}") if factor > 0 else 0.0
    found = rounded(number if times and times.is_integer() else run.one(run.engine.call(name, number, factor)))
    return with_format(found, format_of(number))


for _name in "CEILING", "FLOOR":
    for _each, _signature in (_name, "n|n"), (f"{_name}.PRECISE", "n|n"), (f"{_name}.MATH", "n|nn"):
        FUNCTIONS[_each] = Function(_each, _signature, partial(_to_multiple, _each))
FUNCTIONS["ISO.CEILING"] = Function("ISO.CEILING", "n|n", partial(_to_multiple, "CEILING.PRECISE"))
FUNCTIONS["INT"] = Function("INT", "n", partial(_to_multiple, "FLOOR.MATH"))


@function("IPMT", "nnnn|nb")
def _ipmt(
    run: Evaluation, rate: float, period: float, count: float, loan: float, left: float = 0.0, is_early: bool = False
) -> Term:
    """The library's is a period's interest too high where payments are due at the start."""
    run.budget.spend(abs(period) / 20)
    interest = run.one(run.engine.call("IPMT", rate, period, count, loan, left))
    if is_early and isinstance(interest, float):
        interest = 0.0 if period == 1 else run.one(run.apply(FUNCTIONS["DIVIDE"], [interest, 1 + rate]))
    return with_format(interest, run.convert.number_format("CURRENCY"))


@function("PPMT", "nnnn|nb")
def _ppmt(run: Evaluation, rate: float, period: float, *terms: Any) -> Term:
    payment = run.apply(FUNCTIONS["PMT"], [rate, *terms])
    return run.apply(FUNCTIONS["MINUS"], [payment, _ipmt(run, rate, period, *terms)])


@function("CONVERT", "nss")
def _convert(run: Evaluation, number: float, *units: str) -> Term:
    """The library knows only some of Google's units."""
    for it in units:
        if it and isinstance(run.engine.call("CONVERT", 1.0, it, it), Error):
            raise Lacking(f"The unit {it[:20]} of the function CONVERT")
    return run.engine.call("CONVERT", number, *units)


def _in_pairs(name: str, run: Evaluation, *terms: Scalar | Array) -> Scalar:
    """The library's takes only two numbers."""
    found: Scalar = float(name == "LCM")
    for it in (value for term in terms for value in run.array(term).values() if value is not None):
        found = run.one(run.engine.call(name, found, it))
    return found


for _name in "GCD", "LCM":
    FUNCTIONS[_name] = Function(_name, "m*m", partial(_in_pairs, _name))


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
