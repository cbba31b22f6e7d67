"""The cells that one recalculation reads and changes. They are loaded as they are needed, and saved at its end."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable
from zoneinfo import ZoneInfo

from soundstage_replicas.services.google.drive.sheets.areas import Area, Position
from soundstage_replicas.services.google.drive.sheets.formulas.budget import CELLS_A_STEP, CHARACTERS_A_STEP, Budget
from soundstage_replicas.services.google.drive.sheets.formulas.precedents import Kind, Place, Precedent
from soundstage_replicas.services.google.drive.sheets.formulas.values import (
    CIRCULAR,
    Array,
    Conversions,
    Error,
    Rows,
    Scalar,
    View,
    characters,
    with_format,
)
from soundstage_replicas.services.google.drive.sheets.grid import Cell, Sheet
from soundstage_replicas.services.google.drive.sheets.styles import Styles
from soundstage_replicas.services.google.drive.sheets.workbook import Workbook

_BLOCK = 32  # rows of a column that are loaded together


class Places:
    """A set in which to find those in an area."""

    def __init__(self, places: Iterable[Place] = ()) -> None:
        self._all = set(places)
        self._rows: dict[int, dict[int, list[int]]] = defaultdict(dict)
        for key, row, column in sorted(self._all):
            self._rows[key].setdefault(column, []).append(row)

    def __contains__(self, place: Place) -> bool:
        return place in self._all

    def put(self, place: Place, is_in: bool) -> None:
        if is_in == (place in self._all):
            return
        self._all ^= {place}
        rows = self._rows[place[0]].setdefault(place[2], [])
        if is_in:
            insort(rows, place[1])
        else:
            del rows[bisect_left(rows, place[1])]

    def first_in(self, key: int, area: Area) -> Place | None:
        columns = self._rows[key]
        for column in range(area.left, area.right) if columns else ():
            rows = columns.get(column, ())
            if (at := bisect_left(rows, area.top)) < len(rows) and rows[at] < area.bottom:
                return key, rows[at], column
        return None


class NotReady(Exception):
    """A formula reads an area with others that must be calculated first."""

    def __init__(self, key: int, area: Area) -> None:
        self.key, self.area = key, area


class InCycle(Exception):
    """A formula reads a cycle. IFERROR cannot hide that, or its result would depend on where the cycle is entered."""


class Cells:
    """`pending` has the formulas that are yet to be calculated, and `precedents` what the current one has read."""

    def __init__(self, book: Workbook, budget: Budget) -> None:
        self.book, self.budget = book, budget
        self.sheets = {it.key: it for it in book.sheets}
        self.now = book.now.astimezone(ZoneInfo(book.record["time_zone"]))
        self.conversions = Conversions(book.record["locale"], self.now.date())
        self.pending, self._circular = Places(), Places()
        self.precedents: set[Precedent] = set()
        self._names: dict[str, tuple[Sheet, Area]] | None = None
        self._stored: dict[Place, Cell] = {}
        self._changed: dict[Place, Cell | None] = {}
        self._blocks: dict[Place, Styles] = {}
        self._loaded: set[tuple[int, Area]] = set()

    @property
    def names(self) -> dict[str, tuple[Sheet, Area]]:
        if self._names is None:  # Python 3.11's cached_property has one lock for all threads
            self._names = self.book.named_ranges()
        return self._names

    def range(self, sheet: Sheet, area: Area) -> "Range":
        """As much of it as the sheet has, and at least one cell."""
        rows, columns = len(sheet.rows), len(sheet.columns)
        if area.bottom > rows:
            self.precedents.add(Precedent(Kind.HEIGHT, sheet.key, Area(rows, 0, 0, 0)))
        if area.right > columns:
            self.precedents.add(Precedent(Kind.WIDTH, sheet.key, Area(columns, 0, 0, 0)))
        bottom, right = max(min(area.bottom, rows), area.top + 1), max(min(area.right, columns), area.left + 1)
        return Range(self, sheet, Area(area.top, area.left, bottom, right))

    def read(self, key: int, area: Area) -> None:
        """Once this returns, the area's values hold until the next round."""
        self.precedents.add(Precedent(Kind.READ, key, area))
        self.budget.spend(area.width / CELLS_A_STEP)
        if self.pending.first_in(key, area):
            raise NotReady(key, area)
        self.load(key, area)
        if self._circular.first_in(key, area):
            raise InCycle

    def load(self, key: int, area: Area) -> None:
        if (key, area) in self._loaded:
            return
        blocks = range(area.top // _BLOCK, (area.bottom - 1) // _BLOCK + 1)
        self.budget.spend(len(blocks) * area.width / CELLS_A_STEP / 5)
        places = ((key, block, column) for block in blocks for column in range(area.left, area.right))
        if missing := [it for it in places if it not in self._blocks]:
            sheet, columns = self.sheets[key], [it[2] for it in missing]
            needed = Area(missing[0][1] * _BLOCK, min(columns), (missing[-1][1] + 1) * _BLOCK, max(columns) + 1)
            self._blocks.update(dict.fromkeys(missing, Styles(sheet, needed)))
            for position, cell in sheet.cells(needed).items() if needed.overlaps(sheet.area) else ():
                if (place := (key, *position)) not in self._stored:
                    self._stored[place] = cell
                    self._circular.put(place, _is_circular(self.cell(place)))
        self._loaded.add((key, area))

    def cell(self, place: Place) -> Cell | None:
        """One that has been loaded."""
        return self._changed[place] if place in self._changed else self._stored.get(place)

    def value(self, place: Place) -> Scalar:
        if not (cell := self.cell(place)):
            return None
        value, result = cell.value, cell.result or {}
        if "error" in result:
            return Error(result["error"]["type"], result["error"].get("message", ""))
        if value is None or isinstance(value, bool | str):
            return value
        given = self._blocks[place[0], place[1] // _BLOCK, place[2]].number_format(place[1:])
        number_format = given or result.get("numberFormat")
        return with_format(
            float(value), number_format if number_format and number_format.get("type") != "TEXT" else None
        )

    def change(self, place: Place, cell: Cell | None) -> bool:
        """Whether it was something else."""
        if cell and isinstance(cell.value, str):
            self.budget.spend(len(cell.value) / CHARACTERS_A_STEP)
        old, self._changed[place] = self.cell(place), cell
        self._circular.put(place, _is_circular(cell))
        return not _is_same(old, cell)

    def save(self) -> None:
        changed = [it for it, cell in self._changed.items() if not _is_same(self._stored.get(it), cell)]
        self.book.work.expect(writes=len(changed))
        for place in sorted(changed):
            self.sheets[place[0]].store_result(place[1:], self._changed[place])


class Range(Array):
    """Cells of a sheet. Only those that are looked at become a formula's precedents."""

    def __init__(self, cells: Cells, sheet: Sheet, area: Area, view: View | None = None) -> None:
        self.cells, self.sheet, self.area, self.view = cells, sheet, area, view
        self._rows, self.height, self.width = (), area.height, area.width

    def mapped(self, view: View) -> "Range":
        """Only to be given to the library, whose copy of it then serves other formulas too."""
        return Range(self.cells, self.sheet, self.area, view)

    @property
    def rows(self) -> Rows:
        if not self._rows:
            self.cells.budget.make_array(self.size)
            self.cells.read(self.sheet.key, self.area)
            self._rows = self.rows_from(0)
        return self._rows

    def rows_from(self, start: int) -> Rows:
        """Of one that has been read."""
        key, (top, left, bottom, right), value = self.sheet.key, self.area, self.cells.value
        rows = [[value((key, row, column)) for column in range(left, right)] for row in range(top + start, bottom)]
        self.cells.budget.spend(characters(rows) / CHARACTERS_A_STEP)
        return [list(map(self.view, it)) for it in rows] if self.view else rows

    def at(self, row: int, column: int) -> Scalar:
        position = self.area.top + row, self.area.left + column
        self.cells.read(self.sheet.key, Area.at(*position))
        return self.cells.value((self.sheet.key, *position))

    def part(self, area: Area) -> "Range":
        return Range(self.cells, self.sheet, area.moved(self.area.top, self.area.left))

    def cell(self) -> Cell | None:
        """Its first."""
        self.at(0, 0)
        return self.cells.cell((self.sheet.key, self.area.top, self.area.left))

    def beside(self, position: Position) -> Scalar:
        """Where one value is wanted, a column gives that in the formula's row, and a row that in its column."""
        row = position[0] - self.area.top if self.height > 1 else 0
        column = position[1] - self.area.left if self.width > 1 else 0
        if min(self.height, self.width) > 1 or not (0 <= row < self.height and 0 <= column < self.width):
            return Error("VALUE", "An array value could not be found.")
        return self.at(row, column)


def _is_circular(cell: Cell | None) -> bool:
    return bool(cell and cell.result and cell.result.get("error", {}).get("message") == CIRCULAR.message)


def _is_same(old: Cell | None, new: Cell | None) -> bool:
    return old == new and (not old or not new or isinstance(old.value, bool) == isinstance(new.value, bool))
