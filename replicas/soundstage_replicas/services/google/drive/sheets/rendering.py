"""Reading cells' values, in the form that a request asks for."""

from dataclasses import dataclass

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.drive.sheets.areas import COLUMNS, ROWS
from soundstage_replicas.services.google.drive.sheets.formats import DATE_TYPES, Value
from soundstage_replicas.services.google.drive.sheets.formats.display import shown
from soundstage_replicas.services.google.drive.sheets.formats.locales import check_locale
from soundstage_replicas.services.google.drive.sheets.grid import Cell
from soundstage_replicas.services.google.drive.sheets.ranges import Range
from soundstage_replicas.services.google.drive.sheets.styles import Styles
from soundstage_replicas.services.google.drive.sheets.workbook import Workbook


def number_format(cell: Cell | None, style: Json) -> Json | None:
    """The one that was set, or else the one that its formula implies."""
    found: Json | None = style.get("userEnteredFormat", {}).get("numberFormat")
    return found or (cell and cell.result and cell.result.get("numberFormat")) or None


def formatted(cell: Cell, style: Json, locale: str) -> str:
    if cell.value is None or (cell.result and "error" in cell.result):
        return str(cell.value or "")
    pattern = number_format(cell, style)
    if not (isinstance(cell.value, str) or (type(cell.value) is int and not pattern)):
        check_locale(locale, "Showing a number or a truth value")
    return shown(cell.value, pattern, locale)


@dataclass(frozen=True)
class Rendering:
    values: str = "FORMATTED_VALUE"
    dates: str = "SERIAL_NUMBER"
    major_dimension: str = ROWS

    def value_range(self, book: Workbook, where: Range) -> Json:
        sheet, area = where.sheet, where.clipped
        cells, styles = sheet.cells(area), Styles(sheet, area)
        dimension = COLUMNS if self.major_dimension == COLUMNS else ROWS
        lines: list[list[Value]] = []
        for position, cell in sorted(cells.items()):
            if (value := self._value(cell, styles.at(position), book.record["locale"])) != "":
                line, at = (position[0] - area.top, position[1] - area.left)[:: 1 if dimension == ROWS else -1]
                book.work.read(3 * max(line - len(lines), 0))
                lines += ([] for _ in range(len(lines), line + 1))
                book.work.read(at - len(lines[line]))
                book.work.text(len(str(value)))
                lines[line] += [*[""] * (at - len(lines[line])), value]
        return {"range": where.a1, "majorDimension": dimension, **({"values": lines} if lines else {})}

    def _value(self, cell: Cell, style: Json, locale: str) -> Value:
        if self.values == "FORMULA" and (cell.formula or cell.is_spilled):
            return cell.formula or ""
        is_date = (number_format(cell, style) or {}).get("type") in DATE_TYPES
        if self.values == "FORMATTED_VALUE" or (is_date and self.dates == "FORMATTED_STRING"):
            return formatted(cell, style, locale)
        if cell.result and (message := cell.result.get("error", {}).get("message")):
            return f"{cell.value} ({message})"
        return "" if cell.value is None else cell.value
