"""One sheet's cells, by their positions."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from soundstage_replicas.plugin import Database, Json, Row
from soundstage_replicas.services.google.common.errors import invalid_argument
from soundstage_replicas.services.google.drive.sheets.areas import ROWS, Area, Position, quoted
from soundstage_replicas.services.google.drive.sheets.axis import Axis, parse_axis
from soundstage_replicas.services.google.drive.sheets.formats import Value
from soundstage_replicas.services.google.drive.sheets.limits import MAX_CELL_CHARACTERS, Work

_MAX_QUERIES = 8


class Cell(NamedTuple):
    """One that is not blank.

    Attributes:
        value: What was entered, or a formula's result. An error is its text, such as `#DIV/0!`.
        formula: With its equals sign.
        result: What else recalculation found. `error` is an ErrorValue and `numberFormat` an inferred one. `spilled`
            is true where the value is part of another cell's array.
    """

    value: Value | None = None
    formula: str | None = None
    result: Json | None = None

    @property
    def is_spilled(self) -> bool:
        return bool(self.result and self.result.get("spilled"))

    @property
    def entered(self) -> "Cell | None":
        """Without what recalculation gave it."""
        return Cell(formula=self.formula) if self.formula else None if self.is_spilled else Cell(self.value)


@dataclass
class Changes:
    """What has happened to a spreadsheet since it was last recalculated.

    Attributes:
        cells: By the key of each sheet, the positions at which something else was entered, or which have another
            number format.
        is_reshaped: Whether rows, columns, sheets or names have come, gone or moved, or something else has changed
            that any formula may rest on: the time zone, the locale, what is hidden, or the formats of whole columns.
            The positions in `cells` may then be stale.
        filled: How many more cells it has, or with a minus fewer.
    """

    cells: dict[int, set[Position]] = field(default_factory=dict)
    is_reshaped: bool = False
    filled: int = 0


class Sheet:
    """That of a `record` of drive_sheets. It notes what it does in its workbook's `changed` and `work`."""

    def __init__(self, db: Database, record: Row, changed: Changes, work: Work) -> None:
        self.db, self.record, self.changed, self.work = db, record, changed, work
        self.key: int = record["id"]

    @property
    def id(self) -> int:
        return int(self.record["sheet_id"])

    @property
    def title(self) -> str:
        return str(self.record["title"])

    @property
    def rows(self) -> Axis:
        return parse_axis(self.record["row_keys"])

    @property
    def columns(self) -> Axis:
        return parse_axis(self.record["column_keys"])

    @property
    def area(self) -> Area:
        return Area(0, 0, len(self.rows), len(self.columns))

    def axis(self, dimension: str) -> Axis:
        return self.rows if dimension == ROWS else self.columns

    def set_axis(self, dimension: str, axis: Axis) -> None:
        self.work.read(len(text := str(axis)) // 4)
        self.update(**{"row_keys" if dimension == ROWS else "column_keys": text})
        self.changed.is_reshaped = True

    def update(self, **values: object) -> None:
        self.record = self.db.update(self.record, **values)

    def a1(self, area: Area) -> str:
        return f"{quoted(self.title)}!{area.a1}"

    def cell(self, position: Position) -> Cell | None:
        return self.cells(Area.at(*position)).get(position)

    def cells(self, area: Area = Area()) -> dict[Position, Cell]:  # noqa: B008 - it is a tuple
        """Those that are not blank, in no set order."""
        runs = self.columns.runs(area.left, area.right)
        if not runs:
            return {}
        among = f"column_key BETWEEN {min(runs)[0]} AND {max(map(sum, runs)) - 1}"
        found = (it for rows in self.of_rows(area.top, area.bottom) for it in self._select(f"{rows} AND {among}"))
        return {position: cell for position, cell in found if area.left <= position[1] < area.right}

    def formulas(self) -> dict[Position, Cell]:
        return dict(self._select("formula IS NOT NULL", "INDEXED BY drive_formulas"))

    def of_rows(self, top: int, bottom: int) -> list[str]:
        """Conditions in SQL that between them pick those rows."""
        if not top and bottom >= len(self.rows):
            return ["row_key >= 0"]
        runs = self.rows.runs(top, bottom)
        if len(runs) <= _MAX_QUERIES:
            return [f"row_key BETWEEN {first} AND {first + count - 1}" for first, count in runs]
        self.work.read(sum(count for _, count in runs))
        return [f"row_key IN (SELECT value FROM json_each('{json.dumps(self.rows.keys(top, bottom))}'))"]

    def _select(self, condition: str, index: str = "") -> Iterator[tuple[Position, Cell]]:
        sql = f"SELECT row_key, column_key, value, formula, result FROM drive_cells {index} WHERE sheet_key = ?"
        found = self.db.query(f"{sql} AND {condition}", self.key)
        self.work.read(len(found) + 1)
        rows, columns = (
            _positions(axis, {it[at] for it in found}) for at, axis in enumerate((self.rows, self.columns))
        )
        return (((rows[row], columns[column]), Cell(*rest)) for row, column, *rest in found)

    def enter(self, cells: Mapping[Position, Cell | None]) -> None:
        """Put in what a person entered. None clears a cell. A formula has its old value until it is recalculated."""
        self.work.expect(writes=len(cells))
        for position, cell in cells.items():
            stored = self._stored(position)
            old = stored and Cell(stored["value"], stored["formula"], stored["result"]).entered
            if _is_same(old or None, new := cell and cell.entered):
                continue
            if new and len(new.formula or str(new.value)) > MAX_CELL_CHARACTERS:
                raise invalid_argument(
                    f"Your input contains more than the maximum of {MAX_CELL_CHARACTERS} characters in a single cell."
                )
            if new and new.formula and stored:
                new = new._replace(value=stored["value"], result=stored["result"] if stored["formula"] else None)
            self._write(position, stored, new)
            self.changed.cells.setdefault(self.key, set()).add(position)

    def store_result(self, position: Position, cell: Cell | None) -> None:
        """Put in what recalculation found, which nobody asked for and which causes no more of it."""
        with self.db.automatic():
            self._write(position, self._stored(position), cell)

    def _stored(self, position: Position) -> Row | None:
        keys = self.rows.key(position[0]), self.columns.key(position[1])
        return self.db.first("drive_cells", sheet_key=self.key, row_key=keys[0], column_key=keys[1])

    def _write(self, position: Position, stored: Row | None, cell: Cell | None) -> None:
        self.work.write(1)
        self.work.text(len(cell.formula or "") + len(str(cell.value)) if cell else 0)
        self.changed.filled += bool(cell) - bool(stored)
        if cell and stored:
            self.db.update(stored, **cell._asdict())
        elif stored:
            self.db.delete(stored)
        elif cell:
            keys = {"row_key": self.rows.key(position[0]), "column_key": self.columns.key(position[1])}
            given = {name: it for name, it in cell._asdict().items() if it is not None}
            self.db.insert("drive_cells", sheet_key=self.key, **keys, file_id=self.record["file_id"], **given)


def _positions(axis: Axis, keys: set[int]) -> dict[int, Any]:
    return {it: axis.position(it) for it in keys}


def _is_same(old: Cell | None, new: Cell | None) -> bool:
    """To Python, TRUE is 1."""
    return old == new and (not old or not new or isinstance(old.value, bool) == isinstance(new.value, bool))
