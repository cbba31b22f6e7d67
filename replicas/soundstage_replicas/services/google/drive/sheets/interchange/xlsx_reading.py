"""Reading XLSX.

`openpyxl.load_workbook` makes an object for each cell of a merged range, however large, and its read-only mode has no
merges or notes. So this drives the parser that both of them use.
"""

import math
import re
from collections.abc import Iterator
from itertools import product
from typing import Any
from xml.etree.ElementTree import Element, iterparse

from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.utils.datetime import MAC_EPOCH, to_excel
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.xml.constants import COMMENTS_NS, SHARED_STRINGS, SHEET_MAIN_NS

from soundstage_replicas.plugin import Json, Refusal, give_way
from soundstage_replicas.services.google.common.cpu_limit import check_time_left
from soundstage_replicas.services.google.drive.sheets.formats import Value
from soundstage_replicas.services.google.drive.sheets.formats.display import shown
from soundstage_replicas.services.google.drive.sheets.formats.entry import whole_if_possible
from soundstage_replicas.services.google.drive.sheets.interchange.limits import (
    CELL_TOO_LONG,
    MAX_CELL_LENGTH,
    Allowance,
    BadFile,
    check_place,
)
from soundstage_replicas.services.google.drive.sheets.interchange.model import Page, PageCell
from soundstage_replicas.services.google.drive.sheets.interchange.xlsx_archive import checked_copy
from soundstage_replicas.services.google.drive.sheets.interchange.xlsx_formulas import from_xlsx
from soundstage_replicas.services.google.drive.sheets.interchange.xlsx_styles import cell_format

_MAIN = f"{{{SHEET_MAIN_NS}}}"
_ESCAPE = re.compile(r"_x(?!0000|[Dd][89A-Fa-f])([0-9A-Fa-f]{4})_")  # but for NUL and surrogates, which are no text
_DAYS_TO_1904 = 1462


def read_workbook(data: bytes, allowance: Allowance) -> list[Page]:
    give_way(1)
    try:
        pages = _Workbook(data, allowance).pages()
    except (Refusal, BadFile):
        raise
    except Exception as error:  # A damaged file can fail in any way.
        raise BadFile(f"The file is no XLSX workbook, or is damaged: {str(error)[:200]}") from error
    if not pages:
        raise BadFile("The workbook has no sheet of cells.")
    pages[0].is_hidden &= not all(it.is_hidden for it in pages)
    return pages


class _SheetParser(WorkSheetParser):
    """Gives a formula together with its last result."""

    def parse_cell(self, element: Any) -> Any:
        check_time_left()
        formula = element.find(FORMULA_TAG)
        if formula is not None and len(formula.text or "") > MAX_CELL_LENGTH:
            raise BadFile(CELL_TOO_LONG)
        parsed = None if formula is None else WorkSheetParser.parse_formula(self, element)
        return {**super().parse_cell(element), "formula": parsed}

    def parse_extensions(self, element: Any) -> None:
        """openpyxl would print a warning for each."""


class _Workbook:
    def __init__(self, data: bytes, allowance: Allowance) -> None:
        self._allowance = allowance
        self._reader: Any = ExcelReader(checked_copy(data, allowance), keep_links=False)
        self._archive = self._reader.archive
        self._opened: set[str] = set()
        self._formats: dict[int, Json] = {}
        self._reader.read_manifest()
        self._reader.read_workbook()
        self._book: Any = self._reader.wb
        apply_stylesheet(self._archive, self._book)
        self._blank_sheet = self._book.create_sheet()  # through which a cell finds its style
        strings = self._reader.package.find(SHARED_STRINGS)
        self._strings = [_text(it) for it in self._elements(strings.PartName[1:], "si")] if strings else []

    def pages(self) -> list[Page]:
        sheets = self._reader.parser.find_sheets()
        return [self._page(sheet, it.target) for sheet, it in sheets if it.Type.endswith("/worksheet")]

    def _open(self, name: str) -> Any:
        if name in self._opened:  # which would multiply the work
            raise BadFile(f"The workbook uses its part {name} twice.")
        self._opened.add(name)
        return self._archive.open(name)

    def _elements(self, name: str, tag: str) -> Iterator[Element]:
        for _, element in iterparse(self._open(name)):
            if element.tag == _MAIN + tag:
                check_time_left()
                yield element
                element.clear()

    def _page(self, sheet: Any, name: str) -> Page:
        page = Page(sheet.name, is_hidden=sheet.state in ("hidden", "veryHidden"))
        parser: Any = _SheetParser(self._open(name), self._strings, data_only=True)
        spilled: set[tuple[int, int]] = set()
        for found in (it for _, row in parser.parse() for it in row):
            place = found["row"] - 1, found["column"] - 1
            cell = self._cell(found, is_spilled=place in spilled)
            if cell.value is not None or cell.formula or cell.format:
                self._allowance.take(*place, cell)
                page.cells[place] = cell
            if isinstance(found["formula"], ArrayFormula):
                top, left, bottom, right = _bounds(CellRange(found["formula"].ref))
                self._allowance.check_count(len(spilled) + (bottom - top) * (right - left))
                spilled.update(product(range(top, bottom), range(left, right)))
        page.merges = [_bounds(it) for it in parser.merged_cells.mergeCell] if parser.merged_cells else []
        pane = parser.views.sheetView[0].pane if hasattr(parser, "views") and parser.views.sheetView else None
        if pane and pane.state in ("frozen", "frozenSplit"):
            page.frozen_rows, page.frozen_columns = int(pane.ySplit or 0), int(pane.xSplit or 0)
            check_place(page.frozen_rows, page.frozen_columns)
        self._add_notes(page, get_rels_path(name))
        return page

    def _cell(self, found: Json, is_spilled: bool) -> PageCell:
        format = self._format(found["style_id"] or 0)
        number_format = format.get("numberFormat", {})
        stored = found["formula"]
        is_array = isinstance(stored, ArrayFormula)
        text = stored.text if is_array else stored
        has_formula = isinstance(text, str) and text != "="
        formula = from_xlsx(text, is_array) if has_formula else None
        if found["value"] is None or (not formula and (is_spilled or has_formula)):
            return PageCell(None, formula, "", format)  # what a formula spills, it will spill again
        value = _value(found["value"])
        if found["data_type"] == "n" and self._book.epoch == MAC_EPOCH and "DATE" in number_format.get("type", ""):
            value = _value(found["value"] + _DAYS_TO_1904)
        return PageCell(value, formula, shown(value, number_format), format)

    def _format(self, style: int) -> Json:
        if style not in self._formats:
            cell = ReadOnlyCell(self._blank_sheet, 1, 1, None, style_id=style)
            self._formats[style] = cell_format(cell, self._book._fonts[0])
        return self._formats[style]

    def _add_notes(self, page: Page, relations: str) -> None:
        if relations not in self._reader.valid_files:
            return
        for part in get_dependents(self._archive, relations).find(COMMENTS_NS):
            for comment in self._elements(part.target, "comment"):
                row, column = coordinate_to_tuple(comment.attrib["ref"])
                note = "".join(map(_text, comment))
                self._allowance.take(row - 1, column - 1, PageCell(note=note))
                page.cells.setdefault((row - 1, column - 1), PageCell()).note = _unescaped(note)


def _text(element: Element) -> str:
    """Plain or rich text, without the hints on how to pronounce it."""
    return "".join(it.text or "" for it in (*element.iterfind(f"{_MAIN}t"), *element.iterfind(f"{_MAIN}r/{_MAIN}t")))


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda it: chr(int(it[1], 16)), text)


def _value(stored: Any) -> Value:
    if isinstance(stored, bool):
        return stored
    if isinstance(stored, str):
        return _unescaped(stored)
    number = float(stored if isinstance(stored, int | float) else to_excel(stored))
    return whole_if_possible(number) if math.isfinite(number) else "#NUM!"


def _bounds(cells: Any) -> tuple[int, int, int, int]:
    check_place(cells.max_row - 1, cells.max_col - 1)
    return cells.min_row - 1, cells.min_col - 1, cells.max_row, cells.max_col
