"""Calculating formulas after those that they read, and putting their results in their cells."""

from collections import Counter
from collections.abc import Iterator

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.drive.sheets.areas import Area, cell_name
from soundstage_replicas.services.google.drive.sheets.formats.entry import whole_if_possible
from soundstage_replicas.services.google.drive.sheets.formulas import precedents
from soundstage_replicas.services.google.drive.sheets.formulas.budget import Budget, over_limit
from soundstage_replicas.services.google.drive.sheets.formulas.cells import Cells, InCycle, NotReady, Places
from soundstage_replicas.services.google.drive.sheets.formulas.engine import Engine
from soundstage_replicas.services.google.drive.sheets.formulas.precedents import Kind, Place, Precedent, Search
from soundstage_replicas.services.google.drive.sheets.formulas.translation import evaluate
from soundstage_replicas.services.google.drive.sheets.formulas.values import (
    CIRCULAR,
    ERRORS,
    Array,
    Error,
    Scalar,
    format_of,
)
from soundstage_replicas.services.google.drive.sheets.grid import Cell
from soundstage_replicas.services.google.drive.sheets.limits import MAX_FILLED_CELLS
from soundstage_replicas.services.google.drive.sheets.workbook import Workbook

_SPILLED = (
    """SELECT row_key, column_key FROM drive_cells WHERE sheet_key = ? AND json_type(result, '$.spilled') = 'array'"""
)


class Calculation:
    """Its methods return the cells that spilling has changed."""

    def __init__(self, book: Workbook, budget: Budget) -> None:
        self._book, self._budget, self._cells = book, budget, Cells(book, budget)
        self._spills: Counter[Place] = Counter()
        self._looping: set[Place] = set()

    def remove(self, places: set[Place]) -> list[Place]:
        """What formulas that are gone have left behind."""
        changed = [it for place in sorted(places) for it in self._spill(place, {})]
        for place in sorted(places):
            precedents.store(self._book, place, ())
        return changed

    def start_again(self, gone: set[Place]) -> list[Place]:
        """Rows or columns have moved, and spilled cells with them."""
        for place in sorted(gone):
            precedents.store(self._book, place, ())
        for sheet in self._book.sheets:
            for keys in self._book.db.query(_SPILLED, sheet.key):
                row, column = sheet.rows.position(keys[0]) or 0, sheet.columns.position(keys[1]) or 0
                self._cells.load(sheet.key, Area.at(row, column))
                self._cells.change((sheet.key, row, column), None)
        return []

    def run(self, dirty: set[Place]) -> list[Place]:
        self._cells.pending, engine = Places(dirty), Engine(self._budget)
        changed: list[Place] = []
        for place in sorted(dirty):
            if place in self._cells.pending:
                changed += self._with_precedents(place, engine)
        return changed

    def save(self) -> None:
        self._cells.save()

    def _with_precedents(self, first: Place, engine: Engine) -> Iterator[Place]:
        """It does not recurse, since a chain of formulas can be as long as a sheet."""
        waiting: dict[Place, NotReady | None] = {first: None}
        read: dict[Place, set[Precedent]] = {}
        while waiting:
            place, awaited = next(reversed(waiting.items()))
            other = awaited and self._cells.pending.first_in(awaited.key, awaited.area)
            if other and other not in waiting:
                waiting[other] = None
                continue
            try:
                result = CIRCULAR if other else self._result(place, engine, read)
            except NotReady as needed:
                waiting[place] = needed.with_traceback(None)
                continue
            waiting.popitem()
            self._cells.pending.put(place, False)
            yield from self._settle(place, result, read.pop(place))

    def _result(self, place: Place, engine: Engine, read: dict[Place, set[Precedent]]) -> Scalar | Array:
        self._budget.spend(3)
        self._cells.precedents = read[place] = set()
        try:
            return evaluate(self._formula(place), place, self._cells, engine)
        except InCycle:
            return CIRCULAR

    def _formula(self, place: Place) -> str:
        self._cells.load(place[0], Area.at(*place[1:]))
        cell = self._cells.cell(place)
        return (cell and cell.formula) or ""

    def _settle(self, place: Place, result: Scalar | Array, read: set[Precedent]) -> list[Place]:
        spilled: dict[Place, Cell] = {}
        if isinstance(result, Array):
            if sum(it is not None for it in result.values()) > MAX_FILLED_CELLS:
                raise over_limit(f"an array can fill {MAX_FILLED_CELLS} cells")
            area = Area.at(*place[1:], result.height, result.width)
            error = self._obstacle(place, area, read)
            read.add(Precedent(Kind.BLOCKED if error else Kind.SPILLED, place[0], area))
            spilled = {} if error else _spilled(place, result)
            result = error or result.at(0, 0)
        self._cells.change(place, _cell(result, self._formula(place), {}))
        changed = self._spill(place, spilled)
        precedents.store(self._book, place, read)
        return changed

    def _spill(self, place: Place, cells: dict[Place, Cell]) -> list[Place]:
        """In place of what that formula spilled before."""
        own = []
        if old := precedents.spilled_by(self._book, place):
            self._budget.make_array(old.size)
            self._cells.load(place[0], old)
            own = [it for it in _places(place[0], old) if _anchor(it, self._cells.cell(it)) == place]
        return [it for it in sorted({*own, *cells}) if self._cells.change(it, cells.get(it))]

    def _obstacle(self, place: Place, area: Area, read: set[Precedent]) -> Error | None:
        """Why an array cannot spill. If it only lacks rows or columns, the sheet gets them."""
        key, sheet = place[0], self._cells.sheets[place[0]]
        self._spills[place] += 1
        if any(it.kind == Kind.READ and it.key == key and it.area.overlaps(area) for it in read):
            return CIRCULAR
        if place in self._looping or (self._spills[place] > 2 and self._feeds_itself(place, area)):
            self._looping.add(place)
            return CIRCULAR
        self._budget.make_array(area.size)
        self._cells.load(key, area)
        for it in _places(key, area):
            if it != place and (cell := self._cells.cell(it)) and _anchor(it, cell) != place:
                where = cell_name(it[1:])
                return Error("REF", f"Array result was not expanded because it would overwrite data in {where}.")
        extra = {Kind.HEIGHT: area.bottom - len(sheet.rows), Kind.WIDTH: area.right - len(sheet.columns)}
        for kind, name in (Kind.HEIGHT, "rows"), (Kind.WIDTH, "columns"):
            # One that reads to the sheet's end would grow with it.
            if extra[kind] > 0 and any(it.kind == kind and it.key == key and it.area.top > 0 for it in read):
                return Error(
                    "REF", f"Result was not automatically expanded, please insert more {name} ({extra[kind]})."
                )
        with self._book.db.automatic():
            self._book.grow(sheet, area)
        return None

    def _feeds_itself(self, place: Place, area: Area) -> bool:
        search, found = Search(self._book, self._budget), set[Place]()
        changed = _places(place[0], area)
        while new := sorted(set(search.dependents(changed)) - found):
            found.update(new)
            areas = ((it[0], precedents.spilled_by(self._book, it) or Area.at(*it[1:])) for it in new)
            changed = [it for key, filled in areas for it in _places(key, filled)]
            self._budget.spend(len(new) * 2 + len(changed) / 5)
        return place in found


def _places(key: int, area: Area) -> list[Place]:
    return [(key, *it) for it in area.positions()]


def _anchor(place: Place, cell: Cell | None) -> Place | None:
    """The formula that spilled it."""
    if not (cell and cell.result and cell.is_spilled):
        return None
    rows, columns = cell.result["spilled"]
    return place[0], place[1] - rows, place[2] - columns


def _spilled(place: Place, array: Array) -> dict[Place, Cell]:
    return {
        (place[0], place[1] + row, place[2] + column): _cell(it, None, {"spilled": [row, column]})
        for row, values in enumerate(array.rows)
        for column, it in enumerate(values)
        if it is not None and (row or column)
    }


def _cell(value: Scalar, formula: str | None, result: Json) -> Cell:
    if isinstance(value, Error):
        return Cell(ERRORS[value.type], formula, result | {"error": {"type": value.type, "message": value.message}})
    if number_format := format_of(value):
        result = result | {"numberFormat": number_format}
    return Cell(whole_if_possible(float(value)) if isinstance(value, float) else value, formula, result or None)
