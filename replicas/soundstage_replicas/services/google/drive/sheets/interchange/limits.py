"""How much a file may hold."""

from soundstage_replicas.services.google.common.cpu_limit import check_time_left
from soundstage_replicas.services.google.drive.sheets.interchange.model import PageCell

MAX_BYTES = 32 * 1024 * 1024  # of a text file, of a workbook's XML, and of the text in all cells
# Google's own limits.
MAX_CELL_LENGTH = 50_000
MAX_COLUMNS = 18_278
MAX_GRID_CELLS = 10_000_000

CELL_TOO_LONG = f"A cell has more than {MAX_CELL_LENGTH:,} characters."


class BadFile(ValueError):
    """Its message names the cause, unlike that of a ValueError from inside a parser."""


class Allowance:
    """Counts what one file has given so far, and raises BadFile once that is too much."""

    def __init__(self, max_cells: int) -> None:
        self.max_cells = max_cells
        self._cells = self._characters = 0

    def take(self, row: int, column: int, cell: PageCell) -> None:
        check_place(row, column)
        lengths = len(cell.shown), len(cell.formula or ""), len(cell.note or ""), len(str(cell.value))
        if max(lengths) > MAX_CELL_LENGTH:
            raise BadFile(f"{CELL_TOO_LONG} It is in row {row + 1}, column {column + 1}.")
        self._cells += 1
        self._characters += sum(lengths[:3])
        self.check_count(self._cells)
        if self._characters > MAX_BYTES:
            raise BadFile(f"The file's cells have more than {MAX_BYTES:,} characters in all.")
        check_time_left()

    def check_count(self, cells: int) -> None:
        if cells > self.max_cells:
            raise BadFile(f"The file has more than {self.max_cells:,} cells.")


def check_place(row: int, column: int) -> None:
    if row < 0 or not 0 <= column < MAX_COLUMNS or (row + 1) * (column + 1) > MAX_GRID_CELLS:
        raise BadFile(
            f"Row {row + 1}, column {column + 1} is outside a sheet, "
            f"which has at most {MAX_COLUMNS:,} columns and {MAX_GRID_CELLS:,} cells."
        )
