"""Requests that change the text in cells."""

import re
from collections.abc import Callable
from typing import Any

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.common.errors import invalid_argument
from soundstage_replicas.services.google.common.patterns import compiled
from soundstage_replicas.services.google.drive.sheets.areas import Position
from soundstage_replicas.services.google.drive.sheets.entering import put_cells, put_values
from soundstage_replicas.services.google.drive.sheets.formats.entry import typed_again
from soundstage_replicas.services.google.drive.sheets.grid import Cell
from soundstage_replicas.services.google.drive.sheets.limits import MAX_CELL_CHARACTERS
from soundstage_replicas.services.google.drive.sheets.ranges import Range
from soundstage_replicas.services.google.drive.sheets.requests.registry import editable, request
from soundstage_replicas.services.google.drive.sheets.styles import Styles
from soundstage_replicas.services.google.drive.sheets.workbook import Workbook

Replace = Callable[[str], tuple[str, int]]  # gives the new text, and how many times it replaced something

_GROUP = re.compile(r"\$([0-9])|\\(.)")


@request("findReplace")
def find_replace(book: Workbook, body: Json) -> Json:
    replace, counts = (
        _replacer(body),
        dict.fromkeys(("valuesChanged", "formulasChanged", "rowsChanged", "sheetsChanged", "occurrencesChanged"), 0),
    )
    for where in _scope(book, body):
        cells, styles = where.sheet.cells(where.area), Styles(*where)
        changed: dict[Position, str] = {}
        for position, cell in sorted(cells.items()):
            if cell.is_spilled or (cell.formula and not body.get("includeFormulas")):
                continue
            old = cell.formula or _as_text(book, cell, styles.number_format(position))
            book.work.read(1 + len(old) // 100)
            new, times = replace(old)
            if times:
                changed[position] = new
                counts["formulasChanged" if cell.formula else "valuesChanged"] += 1
                counts["occurrencesChanged"] += times
        counts["rowsChanged"] += len({row for row, _ in changed})
        counts["sheetsChanged"] += bool(changed)
        for position, text in changed.items():
            put_values(book, where.sheet, {position: text}, is_typed=True)
    return {name: it for name, it in counts.items() if it}


@request("trimWhitespace")
def trim_whitespace(book: Workbook, body: Json) -> Json:
    sheet, area = editable(book, body.get("range"))
    texts = {
        position: it.value
        for position, it in sheet.cells(area).items()
        if it.entered == it and isinstance(it.value, str)
    }
    trimmed = {position: new for position, it in sorted(texts.items()) if (new := " ".join(it.split())) != it}
    put_cells(book, sheet, {position: Cell(it) if it else None for position, it in trimmed.items()})
    return {"cellsChangedCount": len(trimmed)} if trimmed else {}


def _as_text(book: Workbook, cell: Cell, number_format: Json | None) -> str:
    if cell.value is None or isinstance(cell.value, str):
        return cell.value or ""
    return typed_again(cell.value, number_format, book.record["locale"])


def _scope(book: Workbook, body: Json) -> list[Range]:
    if body.get("allSheets"):
        return [Range(it, it.area) for it in book.sheets]
    if "sheetId" not in body and "range" not in body:
        raise invalid_argument("scope not set.")
    return [editable(book, body.get("range") or {"sheetId": body.get("sheetId", 0)})]


def _replacer(body: Json) -> Replace:
    """A regular expression's replacement gives a group as `$1`."""
    find, replacement, is_regex = body.get("find", ""), body.get("replacement", ""), body.get("searchByRegex")
    if not find:
        raise invalid_argument("find must be set.")
    source = find if is_regex else re.escape(find).replace("\\ ", " ")
    pattern = compiled(
        rf"\A(?:{source})\z" if body.get("matchEntireCell") else source, ignore_case=not body.get("matchCase")
    )

    def replace(text: str) -> tuple[str, int]:
        size = len(text)

        def new_text(found: Any) -> str:
            nonlocal size
            new = _GROUP.sub(lambda it: it[2] or _group(found, int(it[1])), replacement) if is_regex else replacement
            if (size := size + len(new) - len(found[0])) > 2 * MAX_CELL_CHARACTERS:
                raise invalid_argument(f"A cell can have at most {MAX_CELL_CHARACTERS} characters.")
            return str(new)

        text, times = pattern.subn(new_text, text)
        return text, times

    return replace


def _group(found: Any, number: int) -> str:
    if number > len(found.groups()):
        raise invalid_argument(f"The replacement refers to group {number}, which the expression lacks.")
    return found[number] or ""
