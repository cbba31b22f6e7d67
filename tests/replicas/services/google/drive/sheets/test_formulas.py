import random
import subprocess
import sys
from datetime import UTC, date, datetime
from pathlib import Path

import pytest

from soundstage_replicas.plugin import Database, Ids
from soundstage_replicas.services.google.common.errors import GoogleError, Lacking
from soundstage_replicas.services.google.drive.schema import SCHEMA
from soundstage_replicas.services.google.drive.sheets.areas import ROWS, Area, cell_name, parse_area
from soundstage_replicas.services.google.drive.sheets.formats.display import shown
from soundstage_replicas.services.google.drive.sheets.formats.entry import parse_entry
from soundstage_replicas.services.google.drive.sheets.formulas.recalculation import recalculate
from soundstage_replicas.services.google.drive.sheets.grid import Cell
from soundstage_replicas.services.google.drive.sheets.styles import Styles
from soundstage_replicas.services.google.drive.sheets.workbook import Workbook, grid_range

NOW = datetime(2026, 3, 2, 5, 30, tzinfo=UTC)
DATA = [
    ["Name", "Amount", "Due", "Price", "Paid"],
    ["Ann", "10", "2026-03-02", "$1.50", "TRUE"],
    ["Bob", "20", "2026-03-10", "$2.50", "FALSE"],
    ["ann", "30", "2026-03-20", "$3.00"],
    ["Cleo", "40", "2026-04-01", "$4.00"],
]
LINES = (Path(__file__).parent / "formula_answers.txt").read_text(encoding="utf-8").splitlines()
ANSWERS = {formula: answer.strip() for formula, _, answer in (it.partition(" ->") for it in LINES if it[:1] == "=")}


class Spreadsheet:
    """Each write is a request of its own."""

    def __init__(self, rows=20, columns=12):
        self.db, self.now, self.ids = Database(SCHEMA), NOW, Ids("seed", 0)
        self.file = self.db.insert("drive_files", id="file", name="Sums", mime_type="sheet")
        book = self.open()
        self.db.update(book.record, time_zone="America/Los_Angeles")
        book.add_sheet("Data", rows, columns)

    def open(self):
        return Workbook(self.db, self.file, self.now, self.ids)

    def write(self, title="Data", **typed):
        book = self.open()
        sheet, cells = book.titled(title), {}
        for a1, text in typed.items():
            position = parse_area(a1)[:2]
            value, formula, number_format = parse_entry(str(text), date(2026, 3, 1))
            cells[position] = Cell(value, formula) if text != "" else None
            if number_format:
                Styles(sheet, Area.at(*position)).put(
                    {position: {"userEnteredFormat": {"numberFormat": number_format}}}
                )
        sheet.enter(cells)
        recalculate(book)
        return book

    def cells(self, a1="A:ZZ"):
        return {cell_name(at): it for at, it in self.open().sheets[0].cells(parse_area(a1)).items()}

    def values(self, a1="A:ZZ"):
        return {name: it.value for name, it in self.cells(a1).items()}

    def shown(self, a1):
        area, cells = parse_area(a1), self.cells(a1)
        rows = ([cells.get(cell_name((y, x))) for x in range(area.left, area.right)] for y in range(*area.span(ROWS)))
        return ";".join("|".join(map(_shown, it)).rstrip("|") for it in rows).rstrip(";")


def _shown(cell):
    return shown(cell.value, (cell.result or {}).get("numberFormat")) if cell and cell.value is not None else ""


@pytest.fixture(scope="module")
def filled():
    it = Spreadsheet()
    it.write(**{cell_name((y, x)): text for y, row in enumerate(DATA) for x, text in enumerate(row)})
    book = it.open()
    book.add_sheet("It's Other", 5, 5)
    spec = {"name": "Amounts", "range": grid_range(book.sheets[0], parse_area("B2:B5"))}
    it.db.insert("drive_sheet_objects", file_id="file", kind="namedRange", spec=spec)
    it.write("It's Other", A1=7)
    return it


@pytest.fixture
def sheet():
    return Spreadsheet()


def test_formulas_give_googles_answers(filled):
    found = {}
    for formula in ANSWERS:
        filled.write(H2=formula)
        found[formula] = filled.shown("H2:L20")

    assert {it: (found[it], answer) for it, answer in ANSWERS.items() if found[it] != answer} == {}
