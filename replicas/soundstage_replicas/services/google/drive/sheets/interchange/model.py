"""A sheet as plain data. Indexes start at zero, and a range's ends are exclusive."""

from dataclasses import dataclass, field

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.drive.sheets.formats import Value

CSV = "text/csv"
TSV = "text/tab-separated-values"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@dataclass(slots=True)
class PageCell:
    value: Value | None = None  # of a formula: its last result, if that is known
    formula: str | None = None  # starts with "="
    shown: str = ""
    format: Json = field(default_factory=dict)  # a CellFormat, which cells may share: copy it to change it
    note: str | None = None


@dataclass(slots=True)
class Page:
    title: str
    cells: dict[tuple[int, int], PageCell] = field(default_factory=dict)  # by row and column
    frozen_rows: int = 0
    frozen_columns: int = 0
    is_hidden: bool = False
    merges: list[tuple[int, int, int, int]] = field(default_factory=list)  # top, left, bottom, right
