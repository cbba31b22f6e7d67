"""Which formulas a write affects. Where it affects none, nothing that calculates is even imported."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from soundstage_replicas.services.google.drive.sheets.areas import END
from soundstage_replicas.services.google.drive.sheets.formulas import precedents
from soundstage_replicas.services.google.drive.sheets.formulas.budget import (
    MAX_FORMULAS,
    MAX_ROUNDS,
    Budget,
    over_limit,
)
from soundstage_replicas.services.google.drive.sheets.formulas.precedents import Kind, Place, Search
from soundstage_replicas.services.google.drive.sheets.grid import Sheet
from soundstage_replicas.services.google.drive.sheets.workbook import Workbook


def recalculate(book: Workbook) -> None:
    """Those that `book.changed` affects. The caller then empties that."""
    budget = book.budget
    formulas, gone = _all(book) if book.changed.is_reshaped else _entered(book)
    changed = [(key, *it) for key, positions in book.changed.cells.items() for it in positions]
    dirty = formulas if book.changed.is_reshaped else _affected(book, budget, formulas, changed, list(Kind)) - gone
    if not (dirty or gone):
        return

    from soundstage_replicas.services.google.drive.sheets.formulas.calculation import Calculation

    calculation = Calculation(book, budget)
    changed = calculation.start_again(gone) if book.changed.is_reshaped else calculation.remove(gone)
    for _ in range(MAX_ROUNDS):
        # Where an array spills is known only afterwards, so what reads those cells has another round.
        dirty = _affected(book, budget, dirty, changed, [Kind.READ, Kind.BLOCKED]) if changed else dirty
        if len(dirty) > MAX_FORMULAS:
            raise over_limit(f"one request can recalculate {MAX_FORMULAS} of them")
        if not (changed := calculation.run(dirty)):
            calculation.save()
            return
        dirty = set()
    raise over_limit(f"a chain of arrays that read each other can be {MAX_ROUNDS} long")


def _affected(book: Workbook, budget: Budget, dirty: set[Place], changed: list[Place], kinds: list[Kind]) -> set[Place]:
    """The `dirty` formulas, those with the `changed` cells among those `kinds` of precedents, and all that follow."""
    search = Search(book, budget)
    found = new = dirty | precedents.outgrown(book) | set(search.dependents(sorted(changed), kinds))
    while new and len(found) <= MAX_FORMULAS:
        new = set(search.dependents(sorted(new))) - found
        found |= new
    return found


def _all(book: Workbook) -> tuple[set[Place], set[Place]]:
    """Where formulas are, and where they no longer are."""
    formulas = {(it.key, *position) for it in book.sheets for position in it.formulas()}
    return formulas, {place for it in book.sheets for place in precedents.recorded(book, it.key, 0, END)} - formulas


def _entered(book: Workbook) -> tuple[set[Place], set[Place]]:
    """The same, among the cells that were entered."""
    formulas, former = set(), set()
    for sheet in book.sheets:
        positions = book.changed.cells.get(sheet.key, set())
        for top, bottom in _stretches(row for row, _ in positions):
            formulas |= {it for it in _formulas(sheet, top, bottom) if it[1:] in positions}
            former |= {it for it in precedents.recorded(book, sheet.key, top, bottom) if it[1:] in positions}
    return formulas, former - formulas


def _stretches(rows: Iterable[int]) -> Iterator[tuple[int, int]]:
    for _, group in groupby(enumerate(sorted(set(rows))), lambda it: it[1] - it[0]):
        stretch = list(group)
        yield stretch[0][1], stretch[-1][1] + 1


def _formulas(sheet: Sheet, top: int, bottom: int) -> Iterator[Place]:
    sql = "SELECT row_key, column_key FROM drive_cells WHERE sheet_key = ? AND length(formula)"
    for rows in sheet.of_rows(top, bottom):
        for row, column in sheet.db.query(f"{sql} AND {rows}", sheet.key):
            yield sheet.key, sheet.rows.position(row) or 0, sheet.columns.position(column) or 0
