"""One spreadsheet, as a request or a seed works on it."""

import hashlib
from collections.abc import Sequence
from datetime import date, datetime
from functools import cached_property
from string import digits
from zoneinfo import ZoneInfo

from soundstage_replicas.plugin import Database, Ids, Json, Row
from soundstage_replicas.services.google.common.errors import invalid_argument
from soundstage_replicas.services.google.drive.sheets import limits
from soundstage_replicas.services.google.drive.sheets.areas import END, MAX_COLUMNS, SIDES, Area, area_of
from soundstage_replicas.services.google.drive.sheets.axis import Axis
from soundstage_replicas.services.google.drive.sheets.formulas.budget import Budget
from soundstage_replicas.services.google.drive.sheets.grid import Changes, Sheet

DEFAULT_ROWS, DEFAULT_COLUMNS = 1000, 26


class Workbook:
    """That of a `file`. `editor` has the writer's address and then its groups'. No protection binds an owner."""

    def __init__(
        self, db: Database, file: Row, now: datetime, ids: Ids, editor: Sequence[str] = (), *, is_owner: bool = True
    ) -> None:
        self.db, self.file, self.now, self.editor, self.is_owner, self._ids = db, file, now, editor, is_owner, ids
        self.changed, self.work, self.budget = Changes(), limits.Work(), Budget()
        self.record = db.get("drive_spreadsheets", file["id"]) or self._start()
        records = db.select("drive_sheets", "WHERE file_id = ? ORDER BY position", file["id"])
        self.sheets = [Sheet(db, it, self.changed, self.work) for it in records]

    def _start(self) -> Row:
        with self.db.automatic():
            return self.db.insert("drive_spreadsheets", file_id=self.file["id"])

    @cached_property
    def seed(self) -> int:
        """For random numbers. It follows from the environment's, and is another after each write."""
        text = f"{self._ids.key}:{self.file['id']}:{self.file['version']}"
        return int.from_bytes(hashlib.sha256(text.encode()).digest()[:7])

    @property
    def today(self) -> date:
        return self.now.astimezone(ZoneInfo(self.record["time_zone"])).date()

    def new_id(self, length: int = 9) -> int:
        return int(f"1{self._ids.text(digits, length)}")

    def titled(self, title: str) -> Sheet | None:
        return next((it for it in self.sheets if it.title.casefold() == title.casefold()), None)

    def sheet(self, sheet_id: int, noun: str = "grid") -> Sheet:
        """Google's error says `sheet` where the request is about a whole one."""
        for it in self.sheets:
            if it.id == sheet_id:
                return it
        raise invalid_argument(f"No {noun} with id: {sheet_id}")

    def add_sheet(self, title: str, rows: int, columns: int, sheet_id: int | None = None) -> Sheet:
        """After the others."""
        if len(self.sheets) >= limits.MAX_SHEETS:
            raise invalid_argument(f"A spreadsheet can have at most {limits.MAX_SHEETS} sheets.")
        if any(it.id == sheet_id for it in self.sheets):
            raise invalid_argument(f"Sheet with id {sheet_id} already exists.")
        self.check_title(title)
        self.check_grid(None, rows, columns)
        record = self.db.insert(
            "drive_sheets",
            id=self.new_id(14),
            file_id=self.file["id"],
            sheet_id=self.new_id() if sheet_id is None else sheet_id,
            title=title,
            position=len(self.sheets),
            row_keys=str(Axis.of(rows)),
            column_keys=str(Axis.of(columns)),
        )
        self.sheets.append(sheet := Sheet(self.db, record, self.changed, self.work))
        self.changed.is_reshaped = True
        return sheet

    def check_title(self, title: str, sheet: Sheet | None = None) -> None:
        if self.titled(title) not in (None, sheet):
            raise invalid_argument(f'A sheet with the name "{title}" already exists. Please enter another name.')
        if len(title) > limits.MAX_TITLE_CHARACTERS:
            raise invalid_argument(f"The sheet name cannot be greater than {limits.MAX_TITLE_CHARACTERS} characters.")

    def check_grid(self, sheet: Sheet | None, rows: int, columns: int) -> None:
        """Whether a sheet, or a new one, may have that size."""
        if rows * columns + sum(it.area.size for it in self.sheets if it is not sheet) > limits.MAX_GRID_CELLS:
            raise invalid_argument(
                "This action would increase the number of cells in the workbook above the limit of "
                f"{limits.MAX_GRID_CELLS} cells."
            )
        if columns > MAX_COLUMNS:
            raise invalid_argument(
                f"This action would increase the number of columns above the limit of {MAX_COLUMNS}."
            )

    def grow(self, sheet: Sheet, area: Area) -> None:
        """Add the rows and columns that the sheet needs to hold that area."""
        rows, columns = len(sheet.rows), len(sheet.columns)
        if area.bottom > rows or area.right > columns:
            self.check_grid(sheet, max(rows, area.bottom), max(columns, area.right))
            row_keys = sheet.rows.inserted(rows, max(area.bottom - rows, 0))
            column_keys = sheet.columns.inserted(columns, max(area.right - columns, 0))
            sheet.update(row_keys=str(row_keys), column_keys=str(column_keys))

    def objects(self, kind: str, sheet: Sheet | None = None) -> list[Row]:
        """The rows of drive_sheet_objects, in their order."""
        clauses = "WHERE file_id = ? AND kind = ? AND (?3 IS NULL OR sheet_key = ?3) ORDER BY position"
        found = self.db.select("drive_sheet_objects", clauses, self.file["id"], kind, sheet and sheet.key)
        self.work.read(3 * len(found))
        return found

    def named_ranges(self) -> dict[str, tuple[Sheet, Area]]:
        """By their names in small letters."""
        specs = [it["spec"] for it in self.objects("namedRange")]
        self.work.read(3 * len(specs))
        return {it["name"].casefold(): (self.sheet(it["range"]["sheetId"]), area_of(it["range"])) for it in specs}


def grid_range(sheet: Sheet, area: Area) -> Json:
    """Where the area is open, it has neither that end nor a start of 0."""
    sides = {
        name: it for name, it, end in zip(SIDES, area, area[2:] * 2, strict=True) if it != END and (it or end != END)
    }
    return {"sheetId": sheet.id, **{name: sides[name] for name in (*SIDES[::2], *SIDES[1::2]) if name in sides}}
