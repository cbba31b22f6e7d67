"""Totals of only some cells: those that meet criteria, or that are not hidden."""

from functools import partial
from typing import Any

from soundstage_replicas.services.google.common.errors import Lacking
from soundstage_replicas.services.google.drive.sheets import dimensions
from soundstage_replicas.services.google.drive.sheets.areas import ROWS, Area, area_of
from soundstage_replicas.services.google.drive.sheets.formulas.cells import Range
from soundstage_replicas.services.google.drive.sheets.formulas.evaluation import Evaluation, Term
from soundstage_replicas.services.google.drive.sheets.formulas.functions.signatures import FUNCTIONS, Function, function
from soundstage_replicas.services.google.drive.sheets.formulas.values import (
    ERRORS,
    Array,
    Error,
    Scalar,
    checked,
    column_of,
    failure,
    identity,
    rounded,
)

_SUBTOTALS = "AVERAGE", "COUNT", "COUNTA", "MAX", "MIN", "PRODUCT", "STDEV", "STDEVP", "SUM", "VAR", "VARP"


def _total(name: str, run: Evaluation, values: Array | None, *tests: Any) -> Term:
    """`tests` has each range and then its criterion."""
    if len({(it.height, it.width) for it in (values or tests[0], *tests[::2])}) > 1:
        raise failure("VALUE", f"Array arguments to {name} are of different size.")
    given: list[Scalar | Array] = []
    for tested, criterion in zip(tests[::2], tests[1::2], strict=True):
        seen = tested.mapped(run.convert.as_typed if _is_equality(run, criterion) else rounded)
        run.engine.expect_pattern(criterion, seen)
        given += seen, criterion
    if values is None:
        return run.engine.code(name, given)._replace(is_number=True)
    operand = run.engine.operand(values)
    # The library skips an error among the values, though its row meets the criteria.
    if operand.errors and (worst := run.engine.call("MAXIFS", values.mapped(_error_number), *given)):
        return operand.errors.get(list(ERRORS)[int(worst) - 1]) if isinstance(worst, float) else worst
    return run.engine.code(name, [operand, *given])._replace(is_number=True, format=operand.format)


def _is_equality(run: Evaluation, criterion: Scalar) -> bool:
    """With a number, which text that spells it meets too."""
    if isinstance(criterion, str) and criterion.startswith("<>"):
        return run.convert.typed_number(criterion[2:]) is not None
    return isinstance(criterion, float)


def _error_number(value: Scalar) -> float:
    return list(ERRORS).index(value.type) + 1.0 if isinstance(value, Error) else 0.0


@function("COUNTIF", "gc")
@function("COUNTIFS", "gc*gc")
def _countifs(run: Evaluation, *tests: Any) -> Term:
    return _total("COUNTIFS", run, None, *tests)


for _name in "AVERAGEIFS", "MAXIFS", "MINIFS", "SUMIFS":
    FUNCTIONS[_name] = Function(_name, "ggc*gc", partial(_total, _name))


def _conditional(name: str, run: Evaluation, tested: Array, criterion: Scalar, values: Array | None = None) -> Term:
    """The range of values takes the size of the one that is tested."""
    if isinstance(values, Range):
        values = run.cells.range(values.sheet, Area.at(*values.area[:2], tested.height, tested.width))
        tested = tested.part(Area(0, 0, values.height, values.width))
    return _total(name, run, values or tested, tested, criterion)


FUNCTIONS["SUMIF"] = Function("SUMIF", "gc|g", partial(_conditional, "SUMIFS"))
FUNCTIONS["AVERAGEIF"] = Function("AVERAGEIF", "gc|g", partial(_conditional, "AVERAGEIFS"))


@function("COUNTUNIQUEIFS", "ggc*gc")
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
        count += bool(checked(run.one(_countifs(run, *(it for pair in pairs for it in pair)))))
    return count


@function("SUBTOTAL", "ig*g")
def _subtotal(run: Evaluation, code: int, *arrays: Array) -> Term:
    if code // 100 not in (0, 1) or not 1 <= code % 100 <= len(_SUBTOTALS):
        raise failure("VALUE", f"Function SUBTOTAL parameter 1 value is {code}. It is not a valid function code.")
    counted = [_counted(run, it, code > 100) if isinstance(it, Range) else it for it in arrays]
    return run.apply(FUNCTIONS[_SUBTOTALS[code % 100 - 1]], counted)


def _counted(run: Evaluation, cells: Range, skips_hidden: bool) -> Array:
    """With blanks for other subtotals, and for the rows that are out of sight."""
    skipped = _filtered_out(run, cells)
    if skips_hidden:
        skipped |= dimensions.hidden(dimensions.read(run.cells.book, cells.sheet, ROWS))

    def is_skipped(row: int, column: int) -> bool:
        cell = run.cells.cell((cells.sheet.key, row, column))
        return row in skipped or bool(cell and cell.formula and "SUBTOTAL(" in cell.formula.upper())

    run.budget.make_array(cells.size)
    pairs = zip(cells.values(), cells.area.positions(), strict=True)
    return column_of(None if is_skipped(*position) else it for it, position in pairs)


def _filtered_out(run: Evaluation, cells: Range) -> set[int]:
    found = set()
    for spec in (it["spec"] for it in run.cells.book.objects("basicFilter", cells.sheet)):
        top, _, bottom, _ = area_of(spec["range"])
        rows = range(max(top + 1, cells.area.top), min(bottom, cells.area.bottom))
        for rule in spec.get("filterSpecs", ()) if rows else ():
            if (criteria := rule.get("filterCriteria", {})).keys() - {"hiddenValues"}:
                raise Lacking("The function SUBTOTAL under a filter by condition or by colour")
            hidden = set(criteria.get("hiddenValues", ()))
            column = run.cells.range(cells.sheet, Area.at(rows.start, rule.get("columnIndex", 0), len(rows)))
            texts = (ERRORS[it.type] if isinstance(it, Error) else run.convert.text(it) for it in column.values())
            found |= {row for row, text in zip(rows, texts, strict=True) if text in hidden}
    return found
