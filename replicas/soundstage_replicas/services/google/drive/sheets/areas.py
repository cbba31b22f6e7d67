"""Rectangles of cells, and how A1 notation writes them."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

END = 2**31 - 1  # of a range that is open, such as A2:A
MAX_COLUMNS = 18_278  # ZZZ

ROWS, COLUMNS = "ROWS", "COLUMNS"
SIDES = "startRowIndex", "startColumnIndex", "endRowIndex", "endColumnIndex"  # of a GridRange

Position = tuple[int, int]  # its row and its column, from 0

_CORNER = r"\$?([A-Za-z]{1,3})?\$?([0-9]{1,9})?"
_A1 = re.compile(rf"{_CORNER}(?:(:){_CORNER})?")
_INDEX = r"([0-9]{1,9}|\[[0-9]{1,9}\])"  # in brackets it is an offset, which is from A1
_R1C1 = re.compile(rf"(?i)R{_INDEX}C{_INDEX}(?::R{_INDEX}C{_INDEX})?")


class Area(NamedTuple):
    """Counted from 0, and without its bottom and its right."""

    top: int = 0
    left: int = 0
    bottom: int = END
    right: int = END

    @classmethod
    def at(cls, row: int, column: int, height: int = 1, width: int = 1) -> "Area":
        return cls(row, column, row + height, column + width)

    @property
    def height(self) -> int:
        return max(self.bottom - self.top, 0)

    @property
    def width(self) -> int:
        return max(self.right - self.left, 0)

    @property
    def size(self) -> int:
        return self.height * self.width

    def has(self, position: Position) -> bool:
        return self.top <= position[0] < self.bottom and self.left <= position[1] < self.right

    def common(self, other: "Area") -> "Area":
        """It may be empty."""
        return Area(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def overlaps(self, other: "Area") -> bool:
        return self.common(other).size > 0

    def covers(self, other: "Area") -> bool:
        return self.common(other) == other

    def moved(self, rows: int, columns: int) -> "Area":
        bottom, right = (END if it == END else it + by for it, by in ((self.bottom, rows), (self.right, columns)))
        return Area(self.top + rows, self.left + columns, bottom, right)

    def span(self, dimension: str) -> tuple[int, int]:
        return (self.top, self.bottom) if dimension == ROWS else (self.left, self.right)

    def with_span(self, dimension: str, start: int, end: int) -> "Area":
        return self._replace(top=start, bottom=end) if dimension == ROWS else self._replace(left=start, right=end)

    def positions(self) -> Iterator[Position]:
        return ((row, column) for row in range(self.top, self.bottom) for column in range(self.left, self.right))

    @property
    def a1(self) -> str:
        first = cell_name((self.top, self.left))
        if self.size == 1:
            return first
        if self.right == END and self.bottom != END and not self.left:
            return f"{self.top + 1}:{self.bottom}"
        last = "" if self.right == END else column_name(max(self.right - 1, 0))
        start = column_name(self.left) if self.bottom == END and not self.top else first
        return f"{start}:{last}{'' if self.bottom == END else self.bottom}"


def area_of(grid_range: Mapping[str, int]) -> Area:
    return Area(*(grid_range.get(name, default) for name, default in zip(SIDES, Area(), strict=True)))


def column_name(column: int) -> str:
    rest, letter = divmod(column, 26)
    return (column_name(rest - 1) if rest else "") + chr(ord("A") + letter)


def column_number(name: str) -> int:
    return sum((ord(it) - ord("A") + 1) * 26**power for power, it in enumerate(reversed(name.upper()))) - 1


def cell_name(position: Position) -> str:
    return f"{column_name(position[1])}{position[0] + 1}"


def parse_area(text: str) -> Area | None:
    """One in A1 or R1C1 notation, without the title of a sheet."""
    if found := _R1C1.fullmatch(text):
        indexes = [int(it.strip("[]")) - it.isdigit() for it in found.groups() if it]
        rows, columns = indexes[::2], indexes[1::2]
        return Area(min(rows), min(columns), max(rows) + 1, max(columns) + 1) if min(*rows, *columns) >= 0 else None
    if not (found := _A1.fullmatch(text)):
        return None
    column, row, colon, last_column, last_row = found.groups()
    if not colon:
        last_column, last_row = column, row
    rows = [int(it) - 1 for it in (row, last_row) if it]
    columns = [column_number(it) for it in (column, last_column) if it]
    if -1 in rows or (max(len(rows), len(columns)) < 2 if colon else not (rows and columns)):
        return None
    bottom, right = (max(it) + 1 if len(it) == 2 else END for it in (rows, columns))
    return Area(min(rows, default=0), min(columns, default=0), bottom, right)


def quoted(title: str) -> str:
    """A sheet's title as a range gives it."""
    is_plain = re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", title) and not parse_area(title)
    return title if is_plain else "'" + title.replace("'", "''") + "'"
