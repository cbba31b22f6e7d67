"""A sheet as a person reads it, from its rows at any step of a run: by A1, and by its headers."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.drive.kinds import Tables
from soundstage_replicas.services.google.drive.sheets.areas import Position, cell_name, column_name, parse_area
from soundstage_replicas.services.google.drive.sheets.axis import parse_axis

EVERY_ROW = -1  # the key under which whole columns have their formats. A cell's own takes their place
_HEADER_DEPTH = 10  # how far down a row of headers is sought
_DAY_ZERO, _LAST_DAY = datetime(1899, 12, 30), 2_958_465


class SheetAsRead:
    """That of a row of drive_sheets."""

    def __init__(self, tables: Tables, sheet: Json) -> None:
        self._tables, self._sheet = tables, sheet
        self._found: dict[tuple[str, int], Sequence[Json]] = {}
        self._rows, self._columns = parse_axis(sheet["row_keys"]), parse_axis(sheet["column_keys"])

    def position(self, cell: Json) -> Position | None:
        row, column = self._rows.position(cell["row_key"]), self._columns.position(cell["column_key"])
        return None if row is None or column is None else (row, column)

    def value(self, cell: Json) -> Any:
        """A date or a time is ISO text."""
        value, kind = cell["value"], (self._number_format(cell) or {}).get("type")
        if type(value) not in (int, float) or kind not in ("DATE", "DATE_TIME", "TIME") or not 0 <= value < _LAST_DAY:
            return value
        moment = _DAY_ZERO + timedelta(seconds=round(value * 86_400))
        if kind == "TIME":
            return moment.time().isoformat() if value < 1 else value
        return moment.isoformat().removesuffix("T00:00:00")

    def shown(self, cell: Json) -> str:
        from soundstage_replicas.services.google.drive.sheets.formats.display import shown  # kept out of every start

        if cell["value"] is None or "error" in (cell.get("result") or {}):
            return str(cell["value"] or "")
        return shown(cell["value"], self._number_format(cell), self._locale)

    @cached_property
    def _locale(self) -> str:
        return str((self._tables.get("drive_spreadsheets", self._sheet["file_id"]) or {}).get("locale", "en_US"))

    def _number_format(self, cell: Json) -> Json | None:
        if type(cell["value"]) not in (int, float):
            return None
        records = (self._row_of("drive_formats", it) for it in (cell["row_key"], EVERY_ROW))
        styles = (it[0]["styles"].get(str(cell["column_key"])) for it in records if it)
        style: Json = next((it for it in styles if it is not None), {})
        own: Json | None = style.get("userEnteredFormat", {}).get("numberFormat")
        if own or not (cell["formula"] or cell.get("result")):
            return own
        stored = cell if "result" in cell else self._line(cell["row_key"]).get(cell["column_key"], {})
        return (stored.get("result") or {}).get("numberFormat")

    def _line(self, row_key: int) -> dict[int, Json]:
        return {it["column_key"]: it for it in self._row_of("drive_cells", row_key)}

    def _row_of(self, table: str, row_key: int) -> Sequence[Json]:
        if (table, row_key) not in self._found:
            self._found[table, row_key] = self._tables.find(table, row_key=row_key, sheet_key=self._sheet["id"])
        return self._found[table, row_key]

    @cached_property
    def header_row(self) -> int:
        """The last frozen one. With none, the first that has more than one cell, as a title above it has not."""
        if self._sheet["frozen_rows"]:
            return int(min(self._sheet["frozen_rows"], len(self._rows)) - 1)
        return next(
            (it for it in range(min(_HEADER_DEPTH, len(self._rows))) if len(self._line(self._rows.key(it))) > 1), 0
        )

    def header(self, column_key: int) -> str:
        """A column without one goes by its letter."""
        cell = self._header_line.get(column_key)
        return (self.shown(cell).strip() if cell else "") or column_name(self._columns.position(column_key) or 0)

    @cached_property
    def _header_line(self) -> dict[int, Json]:
        return self._line(self._rows.key(self.header_row))

    def row(self, row_key: int) -> Json:
        return self._by_header(list(self._line(row_key).values()))

    def row_text(self, row_key: int) -> str:
        return "\t".join(map(self.shown, self._line(row_key).values()))

    def _by_header(self, cells: list[Json]) -> Json:
        found: Json = {}
        for it in sorted(cells, key=lambda it: self._columns.position(it["column_key"]) or 0):
            found.setdefault(self.header(it["column_key"]), self.value(it))
        return found

    def at(self, a1: str) -> Any:
        area = parse_area(a1)
        if not area or area.size != 1 or area.top >= len(self._rows) or area.left >= len(self._columns):
            return None
        cell = self._line(self._rows.key(area.top)).get(self._columns.key(area.left))
        return cell and self.value(cell)

    @cached_property
    def lines(self) -> dict[int, list[Json]]:
        """The cells of each row that has any, all in order."""
        placed = ((self.position(it), it) for it in self._tables.find("drive_cells", sheet_key=self._sheet["id"]))
        lines: dict[int, list[Json]] = defaultdict(list)
        for (row, _), cell in sorted(((at, it) for at, it in placed if at), key=lambda it: it[0]):
            lines[row].append(cell)
        return lines

    def records(self) -> list[Json]:
        """The rows below the headers."""
        return [self._by_header(cells) for row, cells in self.lines.items() if row > self.header_row]

    def styles(self, record: Json) -> Json:
        """Those of a row of drive_formats, by A1."""
        row = self._rows.position(record["row_key"])
        columns = {self._columns.position(int(key)): it for key, it in record["styles"].items()}
        return {
            f"{column_name(column)}:{column_name(column)}" if row is None else cell_name((row, column)): it
            for column, it in columns.items()
            if column is not None
        }


class CellsByName(dict[str, Any]):
    """A sheet's values by A1. Each is read when a check names it, since a sheet can be large."""

    def __init__(self, sheet: SheetAsRead) -> None:
        self._sheet = sheet

    def get(self, a1: str, default: Any = None, /) -> Any:
        return default if (value := self._sheet.at(a1)) is None else value
