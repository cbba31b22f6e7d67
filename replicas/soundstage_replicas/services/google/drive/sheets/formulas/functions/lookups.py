"""Functions that find cells. The library finds the position, and the result is then that cell, with its format."""

import re

from soundstage_replicas.services.google.common.errors import Lacking
from soundstage_replicas.services.google.drive.sheets.areas import Area, parse_area
from soundstage_replicas.services.google.drive.sheets.formulas.cells import Range
from soundstage_replicas.services.google.drive.sheets.formulas.evaluation import Evaluation, Term
from soundstage_replicas.services.google.drive.sheets.formulas.functions.signatures import function
from soundstage_replicas.services.google.drive.sheets.formulas.references import parse_reference
from soundstage_replicas.services.google.drive.sheets.formulas.values import (
    Array,
    Error,
    Scalar,
    comparable,
    failure,
    plain_text,
)

_FARTHEST = 2**15  # column that OFFSET reaches


def resolved(run: Evaluation, text: str) -> Range:
    """A reference, or a named range."""
    if not (reference := parse_reference(text)):
        if not (named := run.cells.names.get(text.rpartition("!")[2].casefold())):
            raise failure("NAME", f"Unknown range name: '{text.upper()}'.")
        return run.cells.range(*named)
    if not (sheet := run.sheet if (title := reference.title) is None else run.cells.book.titled(title)):
        raise failure("REF", f"Unresolved sheet name '{title}'.")
    return run.cells.range(sheet, reference.area)


@function("INDIRECT", "s|b")
def _indirect(run: Evaluation, text: str, is_a1: bool = True) -> Range:
    prefix, mark, cells = text.strip().rpartition("!")
    if not is_a1 and "[" in cells:
        raise Lacking("A relative reference in R1C1 notation")
    if not is_a1:
        cells = area.a1 if re.match(r"(?i)R\d+C", cells) and (area := parse_area(cells)) else ""
    if not (parse_reference(written := f"{prefix}{mark}{cells}") or cells.casefold() in run.cells.names):
        reason = "It is not a valid cell/range reference."
        raise failure("REF", f"Function INDIRECT parameter 1 value is '{text[:100]}'. {reason}")
    return resolved(run, written)


@function("OFFSET", "xxx|xx")
def _offset(run: Evaluation, start: Term, *numbers: Term) -> Range:
    cells = _range(start)
    rows, columns, height, width = (*_whole_numbers(run, "OFFSET", numbers), None, None)[:4]
    size = cells.height if height is None else height, cells.width if width is None else width
    area = Area.at(cells.area.top + (rows or 0), cells.area.left + (columns or 0), *size)
    if min(size) < 1:
        raise failure("VALUE", "The height and the width of OFFSET should be greater than or equal to 1.")
    if min(area) < 0 or area.left > _FARTHEST or area.top >= 2**31:
        raise failure("REF", "OFFSET evaluates to an out of bounds range.")
    return run.cells.range(cells.sheet, area)


@function("INDEX", "a|xx")
def _index(run: Evaluation, array: Array, *numbers: Term) -> Array:
    row, column = (*(it or 0 for it in _whole_numbers(run, "INDEX", numbers)), 0, 0)[:2]
    if len(numbers) == 1 and array.height == 1:
        row, column = 0, row
    for number, given, most in (2, row, array.height), (3, column, array.width):
        if not 0 <= given <= most:
            valid = f"Valid values are between 0 and {most} inclusive."
            raise failure("NUM", f"Function INDEX parameter {number} value is {given}. {valid}")
    array = array.row(row - 1) if row else array
    return array.column(column - 1) if column else array


def _whole_numbers(run: Evaluation, name: str, terms: tuple[Term, ...]) -> list[int | None]:
    """Not even ARRAYFORMULA applies a function that gives a range to each of several. None is one left out."""
    return [
        None if it is None else int(run.convert.number(run.one(it), f"Function {name} parameter {number}"))
        for number, it in enumerate(terms, 2)
    ]


@function("ROW", "|x")
def _row(run: Evaluation, *given: Term) -> Term:
    area = _range(given[0]).area if given else Area.at(*run.place[1:])
    run.budget.make_array(count := area.height if run.is_array else 1)
    return Array([[area.top + it + 1.0] for it in range(count)])


@function("COLUMN", "|x")
def _column(run: Evaluation, *given: Term) -> Term:
    area = _range(given[0]).area if given else Area.at(*run.place[1:])
    run.budget.make_array(count := area.width if run.is_array else 1)
    return Array([[area.left + it + 1.0 for it in range(count)]])


@function("ROWS", "g")
def _rows(run: Evaluation, array: Array) -> float:
    return float(array.height)


@function("COLUMNS", "g")
def _columns(run: Evaluation, array: Array) -> float:
    return float(array.width)


@function("ISFORMULA", "x")
def _isformula(run: Evaluation, cells: Term) -> bool:
    return bool((cell := _range(cells).cell()) and cell.formula)


@function("FORMULATEXT", "x")
def _formulatext(run: Evaluation, cells: Term) -> Scalar:
    return ((cell := _range(cells).cell()) and cell.formula) or Error("N_A", "The cell has no formula.")


def _range(term: Term) -> Range:
    if not isinstance(term, Range):
        raise (
            failure(term.type, term.message) if isinstance(term, Error) else failure("N_A", "Argument must be a range.")
        )
    return term


@function("MATCH", "va|n")
def _match(run: Evaluation, key: Scalar, among: Array, order: float = 1.0) -> float:
    return _position(run, "MATCH", key, among, float((order > 0) - (order < 0))) + 1.0


@function("XMATCH", "vg|nn")
def _xmatch(run: Evaluation, key: Scalar, among: Array, match: float = 0.0, search: float = 1.0) -> float:
    return _position(run, "XMATCH", key, among, match, search or 1.0) + 1.0


@function("VLOOKUP", "vgi|b")
def _vlookup(run: Evaluation, key: Scalar, table: Array, index: int, is_sorted: bool = True) -> Scalar:
    _check_index("VLOOKUP", index, table.width)
    return table.at(_position(run, "VLOOKUP", key, table.column(0), float(is_sorted)), index - 1)


@function("HLOOKUP", "vgi|b")
def _hlookup(run: Evaluation, key: Scalar, table: Array, index: int, is_sorted: bool = True) -> Scalar:
    _check_index("HLOOKUP", index, table.height)
    return table.at(index - 1, _position(run, "HLOOKUP", key, table.row(0), float(is_sorted)))


@function("LOOKUP", "va|a")
def _lookup(run: Evaluation, key: Scalar, among: Array, results: Array | None = None) -> Scalar:
    line, count = (among.row, among.height) if among.width > among.height else (among.column, among.width)
    results = results or line(count - 1)
    at = _position(run, "LOOKUP", key, line(0), 1.0)
    if at >= max(results.height, results.width) or min(results.height, results.width) > 1:
        raise failure("REF", "LOOKUP evaluates to an out of bounds range.")
    return results.at(at, 0) if results.width == 1 else results.at(0, at)


@function("XLOOKUP", "vgg|enn")
def _xlookup(run: Evaluation, key: Scalar, among: Array, results: Array, *options: Scalar) -> Term:
    is_column = among.width == 1 and among.height == results.height
    if not (is_column or (among.height == 1 and among.width == results.width)):
        raise failure("VALUE", "Array arguments to XLOOKUP are of different size.")
    missing, match, search = (*options, None, None, None)[:3]
    run.engine.expect_pattern(key, among)
    found = run.engine.call("XMATCH", key, among, match or 0.0, search or 1.0)
    if not isinstance(found, float):
        return _not_found("XLOOKUP", key) if missing is None else missing
    return results.row(int(found) - 1) if is_column else results.column(int(found) - 1)


def _check_index(name: str, index: int, most: int) -> None:
    if index < 1:
        raise failure(
            "VALUE", f"Function {name} parameter 3 value is {index}. It should be greater than or equal to 1."
        )
    if index > most:
        raise failure("REF", f"{name} evaluates to an out of bounds range.")


def _position(run: Evaluation, name: str, key: Scalar, among: Array, *modes: float) -> int:
    if min(among.height, among.width) > 1:
        raise failure("N_A", f"{name} range must be a single row or a single column.")
    run.engine.expect_pattern(key, among)
    found = None if key is None else run.engine.call("XMATCH" if name == "XMATCH" else "MATCH", key, among, *modes)
    if isinstance(found, Error) and modes == (1.0,):
        found = _by_halving(run, key, among)
    if not isinstance(found, float):
        raise failure("N_A", _not_found(name, key).message)
    return int(found) - 1


def _by_halving(run: Evaluation, key: Scalar, among: Array) -> float | None:
    """The library finds nothing in a range that is not sorted. Google searches it as if it were."""
    run.budget.make_array(among.size)
    kind = float if isinstance(key, float) else type(key)
    alike: list[tuple[Scalar, int]] = [(it, at) for at, it in enumerate(among.values(), 1) if isinstance(it, kind)]
    low, high, sought = 0, len(alike) - 1, comparable(key)
    while low <= high:
        middle = (low + high) // 2
        if (value := comparable(alike[middle][0])) == sought:
            return float(alike[middle][1])
        low, high = (middle + 1, high) if value < sought else (low, middle - 1)  # type: ignore[operator]
    return float(alike[high][1]) if high >= 0 else None


def _not_found(name: str, key: Scalar) -> Error:
    return Error("N_A", f"Did not find value '{plain_text(key)[:100]}' in {name} evaluation.")
