"""What a sheet's cells have besides their values: a format, a note and a rule of validation."""

from collections import defaultdict
from collections.abc import Callable, Mapping

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.google.drive.sheets.areas import Area, Position
from soundstage_replicas.services.google.drive.sheets.as_read import EVERY_ROW
from soundstage_replicas.services.google.drive.sheets.grid import Sheet

FIELDS = "userEnteredFormat", "note", "dataValidation", "textFormatRuns"  # of CellData


class Styles:
    """Those of the rows of an `area`, as they are now. Each is a CellData with only the FIELDS."""

    def __init__(self, sheet: Sheet, area: Area) -> None:
        self._sheet = sheet
        conditions = [f"row_key = {EVERY_ROW}", *sheet.of_rows(area.top, area.bottom)]
        found = [
            row
            for it in conditions
            for row in sheet.db.select("drive_formats", f"WHERE sheet_key = ? AND {it}", sheet.key)
        ]
        sheet.work.read(sum(len(it["styles"]) for it in found))
        self._records = {it["row_key"]: it for it in found}

    def at(self, position: Position) -> Json:
        if not self._records:
            return {}
        row, column = self._sheet.rows.key(position[0]), str(self._sheet.columns.key(position[1]))
        own = self._of_row(row).get(column)
        return dict(self._of_row(EVERY_ROW).get(column, {}) if own is None else own)

    def number_format(self, position: Position) -> Json | None:
        return _number_format(self.at(position))

    def within(self, area: Area) -> dict[Position, Json]:
        """Those that are not empty."""
        area = area.common(self._sheet.area)
        columns = [it for key in self._of_row(EVERY_ROW) if (it := self._column(key)) in range(area.left, area.right)]
        self._sheet.work.read(len(columns) * area.height)
        places = {(row, column) for column in columns for row in range(area.top, area.bottom)}.union(self.own(area))
        return {it: style for it in sorted(places) if (style := self.at(it))}

    def own(self, area: Area) -> list[Position]:
        """The cells that have one of their own."""
        rows = {key: self._sheet.rows.position(key) for key in self._records if key != EVERY_ROW}
        found = ((row, self._column(it)) for key, row in rows.items() if row is not None for it in self._of_row(key))
        return [it for it in found if area.has(it)]

    def put(self, styles: Mapping[Position, Json]) -> None:
        rows: dict[int, Json] = defaultdict(dict)
        for (row, column), style in styles.items():
            rows[self._sheet.rows.key(row)][str(self._sheet.columns.key(column))] = style
        for key, given in rows.items():
            self._save(key, self._of_row(key) | given)

    def replace(self, styles: Mapping[Position, Json]) -> None:
        """All others go. A row that ends as it was is not written."""
        self._save(EVERY_ROW, {})
        self.put({it: {} for it in self.own(self._sheet.area)} | dict(styles))

    def change(self, area: Area, change: Callable[[Json], Json]) -> None:
        """Whole columns cost only as much as their cells that differ."""
        sheet, is_whole = self._sheet, area.height == len(self._sheet.rows) > 1
        sheet.work.read(area.width if is_whole else area.size * 5)
        places = self.own(area) if is_whole else area.positions()
        styles = {it: change(self.at(it)) for it in places}
        if is_whole:
            shared, keys = self._of_row(EVERY_ROW), map(str, sheet.columns.keys(area.left, area.right))
            self._save(EVERY_ROW, shared | {it: change(shared.get(it, {})) for it in keys})
        self.put(styles)

    def copy_column(self, source: int, targets: range) -> None:
        key, keys = str(self._sheet.columns.key(source)), self._sheet.columns.keys(targets.start, targets.stop)
        for row in sorted(self._records):
            if key in (styles := self._of_row(row)):
                self._save(row, styles | dict.fromkeys(map(str, keys), _inherited(styles[key])))

    def copy_row(self, source: int, targets: range) -> None:
        if styles := self._of_row(self._sheet.rows.key(source)):
            self._sheet.work.expect(writes=len(targets))
            for key in self._sheet.rows.keys(targets.start, targets.stop):
                self._save(key, {column: _inherited(it) for column, it in styles.items()})

    def remove_rows(self) -> None:
        """Those of its area."""
        for key in [it for it in self._records if it != EVERY_ROW]:
            self._save(key, {})

    def remove_columns(self, start: int, end: int) -> None:
        keys = set(map(str, self._sheet.columns.keys(start, end)))
        for row in sorted(self._records):
            self._save(row, {key: it for key, it in self._of_row(row).items() if key not in keys})

    def _of_row(self, key: int) -> Json:
        record: Row | None = self._records.get(key)
        return record["styles"] if record else {}

    def _column(self, key: str) -> int:
        position = self._sheet.columns.position(int(key))
        return -1 if position is None else position

    def _save(self, key: int, styles: Json) -> None:
        sheet, record, shared = self._sheet, self._records.get(key), {} if key == EVERY_ROW else self._of_row(EVERY_ROW)
        styles = {column: it for column, it in styles.items() if it != shared.get(column, {})}
        if styles == self._of_row(key):
            return
        sheet.work.write(1 + len(str(styles)) // 200)
        self._note_number_formats(key, shared | self._of_row(key), shared | styles)
        if record and styles:
            self._records[key] = sheet.db.update(record, styles=styles)
        elif record:
            sheet.db.delete(self._records.pop(key))
        else:
            place = {"sheet_key": sheet.key, "row_key": key, "file_id": sheet.record["file_id"]}
            self._records[key] = sheet.db.insert("drive_formats", **place, styles=styles)

    def _note_number_formats(self, key: int, old: Json, new: Json) -> None:
        """Formulas take theirs from the cells that they read, and functions of text read what those show."""
        sheet, row = self._sheet, None if key == EVERY_ROW else self._sheet.rows.position(key)
        for column in old.keys() | new.keys():
            if _number_format(old.get(column, {})) == _number_format(new.get(column, {})):
                continue
            if row is None:
                sheet.changed.is_reshaped = True
            else:
                sheet.changed.cells.setdefault(sheet.key, set()).add((row, self._column(column)))


def _number_format(style: Json) -> Json | None:
    return style.get("userEnteredFormat", {}).get("numberFormat")  # type: ignore[no-any-return]


def _inherited(style: Json) -> Json:
    return {name: it for name, it in style.items() if name in ("userEnteredFormat", "dataValidation")}
