"""What each formula's result rests on, stored so that finding the formulas that a cell affects scans no others.

A range is indexed by its shape and then by its top row. The shape is its columns, and the power of 16 that its height
does not exceed. A sheet has few shapes, and a range of one shape can hold a cell only if it starts that near above it.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

from soundstage_replicas.services.google.drive.sheets.areas import Area
from soundstage_replicas.services.google.drive.sheets.formulas.budget import CELLS_A_STEP, Budget
from soundstage_replicas.services.google.drive.sheets.workbook import Workbook

Place = tuple[int, int, int]  # the key of a sheet, a row and a column

_COLUMNS = 2**16  # more than any reference reaches
_LEVELS = 16

_SHAPES = """
    WITH RECURSIVE shapes (it) AS (
        SELECT -1 UNION ALL
        SELECT (SELECT min(shape) FROM formula_precedents WHERE source_key = ?1 AND shape > it) FROM shapes
        WHERE it IS NOT NULL
    ) SELECT it FROM shapes WHERE it >= 0
"""
_IN_SHAPE = "SELECT sheet_key, y, x, top, bottom FROM formula_precedents WHERE source_key = ? AND shape = ?"


class Kind(IntEnum):
    READ = 0
    SPILLED = 1  # the area that its array fills
    BLOCKED = 2  # or would fill
    # It saw that the sheet ends, at the area's `top`. One that reads the clock or chance saw it end before it starts.
    HEIGHT = -1
    WIDTH = -2


class Precedent(NamedTuple):
    kind: Kind
    key: int
    area: Area

    @classmethod
    def volatile(cls, key: int) -> "Precedent":
        return cls(Kind.HEIGHT, key, Area(-1, 0, 0, 0))

    def stored(self) -> tuple[int, int, int, int]:
        """Its source_key, shape, top and bottom."""
        top, left, bottom, right = self.area
        level = ((bottom - top - 1).bit_length() + 3) // 4
        shape = ((self.kind * _COLUMNS + left) * _COLUMNS + right) * _LEVELS + level
        return self.key, shape if self.kind >= 0 else int(self.kind), top, bottom


class _Shape(NamedTuple):
    number: int
    kind: int
    left: int
    right: int
    reach: int

    @classmethod
    def of(cls, number: int) -> "_Shape":
        rest, level = divmod(number, _LEVELS)
        rest, right = divmod(rest, _COLUMNS)
        return cls(number, *divmod(rest, _COLUMNS), right, 16**level)


def store(book: Workbook, place: Place, precedents: Iterable[Precedent]) -> None:
    """In place of those that the formula had."""
    at = {"sheet_key": place[0], "y": place[1], "x": place[2]}
    names, wanted = ("source_key", "shape", "top", "bottom"), {it.stored() for it in precedents}
    old = {tuple(row[it] for it in names): row for row in book.db.find("formula_precedents", **at)}
    book.work.read(len(wanted ^ old.keys()) * 5)
    with book.db.automatic():
        for it in sorted(old.keys() - wanted):
            book.db.delete(old[it])
        for it in sorted(wanted - old.keys()):
            book.db.insert("formula_precedents", **at, **dict(zip(names, it, strict=True)))


def recorded(book: Workbook, key: int, top: int, bottom: int) -> set[Place]:
    """The formulas that were in those rows when they were last calculated, if they have precedents."""
    sql = "SELECT DISTINCT sheet_key, y, x FROM formula_precedents WHERE sheet_key = ? AND y >= ? AND y < ?"
    return set(book.db.query(sql, key, top, bottom))


def spilled_by(book: Workbook, place: Place) -> Area | None:
    sql = "SELECT shape, top, bottom FROM formula_precedents WHERE sheet_key = ? AND y = ? AND x = ? AND shape >= 0"
    for number, top, bottom in book.db.query(sql, *place):
        if (shape := _Shape.of(number)).kind == Kind.SPILLED:
            return Area(top, shape.left, bottom, shape.right)
    return None


def outgrown(book: Workbook) -> set[Place]:
    """The formulas that saw a sheet smaller than it now is, and so the volatile ones too."""
    sql = f"{_IN_SHAPE} AND top < ? UNION ALL {_IN_SHAPE} AND top < ?"
    sizes = ((it.key, -1, len(it.rows), it.key, -2, len(it.columns)) for it in book.sheets)
    return {row[:3] for it in sizes for row in book.db.query(sql, *it)}


class Search:
    """For the formulas whose precedents hold some cells. It finds each precedent only once."""

    def __init__(self, book: Workbook, budget: Budget) -> None:
        self._db, self._budget = book.db, budget
        self._shapes: dict[int, list[_Shape]] = {}
        self._of_column: dict[tuple[int, int], list[_Shape]] = {}
        self._bands: dict[tuple[int, int, int], dict[tuple[int, int], list[Place]]] = {}

    def dependents(self, places: Iterable[Place], kinds: Collection[Kind] = (Kind.READ,)) -> Iterator[Place]:
        for key, row, column in places:
            for shape in self._over(key, column):
                if shape.kind in kinds:
                    yield from self._taken(key, shape, row)

    def _over(self, key: int, column: int) -> list[_Shape]:
        if key not in self._shapes:
            self._shapes[key] = [_Shape.of(it) for (it,) in self._db.query(_SHAPES, key)]
        if (key, column) not in self._of_column:
            self._budget.spend(len(self._shapes[key]) / CELLS_A_STEP)
            self._of_column[key, column] = [it for it in self._shapes[key] if it.left <= column < it.right]
        return self._of_column[key, column]

    def _taken(self, key: int, shape: _Shape, row: int) -> Iterator[Place]:
        for number in range((row - shape.reach + 1) // shape.reach, row // shape.reach + 1):
            band = self._band(key, shape, number)
            self._budget.spend((1 + len(band) / CELLS_A_STEP) / CELLS_A_STEP)
            for span in [it for it in band if it[0] <= row < it[1]]:
                yield from band.pop(span)

    def _band(self, key: int, shape: _Shape, number: int) -> dict[tuple[int, int], list[Place]]:
        """The formulas whose ranges start in one stretch of rows, by the rows of the range."""
        if (band := self._bands.get((key, shape.number, number))) is None:
            band = self._bands[key, shape.number, number] = defaultdict(list)
            rows = number * shape.reach, (number + 1) * shape.reach
            found = self._db.query(f"{_IN_SHAPE} AND top >= ? AND top < ?", key, shape.number, *rows)
            self._budget.spend(1 + len(found) / CELLS_A_STEP)
            for it in found:
                band[it[3:]].append(it[:3])
        return band
