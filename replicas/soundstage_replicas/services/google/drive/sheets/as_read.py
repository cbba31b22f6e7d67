"""A sheet as a person reads it, from its rows at any step of a run: by A1, and by its headers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.drive.kinds import Tables
from soundstage_replicas.services.google.drive.sheets.areas import Position, cell_name, column_name, parse_area
from soundstage_replicas.services.google.drive.sheets.axis import parse_axis
from soundstage_replicas.services.google.drive.sheets.disguises import is_disguised
from soundstage_replicas.services.google.drive.sheets.formats import DATE_TYPES

EVERY_ROW = -1  # the key under which whole columns have their formats. A cell's own takes their place
_HEADER_DEPTH = 10  # how far down a row of headers is sought
MIN_PIXELS = 10  # of a row or a column that can be read
_DAY_ZERO, _LAST_DAY = datetime(1899, 12, 30), 2_958_465


def is_folded(span: Json) -> bool:
    """Whether the DimensionProperties of some rows or columns put them out of sight."""
    return bool(span.get("hiddenByUser") or span.get("pixelSize", MIN_PIXELS) < MIN_PIXELS)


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
        value = cell["value"]
        kind = (self._number_format(cell) or {}).get("type") if type(value) in (int, float) else None
        if kind not in DATE_TYPES or not 0 <= value < _LAST_DAY:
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
        own: Json | None = self._style(cell).get("userEnteredFormat", {}).get("numberFormat")
        if own or not (cell["formula"] or cell.get("result")):
            return own
        stored = cell if "result" in cell else self._line(cell["row_key"]).get(cell["column_key"], {})
        return (stored.get("result") or {}).get("numberFormat")

    def _style(self, cell: Json) -> Json:
        records = (self._row_of("drive_formats", it) for it in (cell["row_key"], EVERY_ROW))
        styles = (it[0]["styles"].get(str(cell["column_key"])) for it in records if it)
        return next((it for it in styles if it is not None), {})

    def is_disguised(self, cell: Json) -> bool:
        style = self._style(cell)
        return bool(style) and is_disguised(cell["value"], self.shown(cell), style)

    def is_in_sight(self, cell: Json) -> bool:
        row, column = self.position(cell) or (0, 0)
        is_folded = any(row in it for it in self._folded["rows"]) or any(column in it for it in self._folded["columns"])
        return not (self._sheet["is_hidden"] or is_folded or self.is_disguised(cell))

    @cached_property
    def _folded(self) -> dict[str, list[range]]:
        found: dict[str, list[range]] = {"rows": [], "columns": []}
        for record in self._tables.find("drive_sheet_objects", sheet_key=self._sheet["id"]):
            for it in filter(is_folded, record["spec"]["spans"] if record["kind"] in found else ()):
                found[record["kind"]].append(range(it["startIndex"], it["endIndex"]))
        return found

    def formatted_by(self, record: Json) -> list[Json]:
        """The cells that a row of drive_formats has a style for."""
        row = {} if record["row_key"] == EVERY_ROW else {"row_key": record["row_key"]}
        cells = self._tables.find("drive_cells", **row, sheet_key=self._sheet["id"])
        return [it for it in cells if str(it["column_key"]) in record["styles"]]

    def above(self, cell: Json, depth: int) -> Iterator[dict[int, Json]]:
        """The rows over a cell, from the nearest, each with its cells by the keys of their columns."""
        row, _ = self.position(cell) or (0, 0)
        return (self._line(self._rows.key(it)) for it in range(row - 1, max(row - depth, 0) - 1, -1))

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
