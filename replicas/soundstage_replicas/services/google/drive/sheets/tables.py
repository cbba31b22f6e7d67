"""What the rows of Sheets' tables mean to people, and how they are shown."""

import re
from collections.abc import Callable
from typing import Any

from soundstage_replicas.plugin import Courtesy, Derived, Display, Flaw, Json, Label, Rows, Semantics
from soundstage_replicas.services.google.drive.kinds import Tables, file_name
from soundstage_replicas.services.google.drive.legibility import HIDDEN
from soundstage_replicas.services.google.drive.sheets.areas import area_of, cell_name, column_name
from soundstage_replicas.services.google.drive.sheets.as_read import CellsByName, SheetAsRead, is_folded

BOOKKEEPING = {
    "cleared_rows",
    "formula_precedents",
    "drive_spreadsheets.filled",
    "drive_cells.result",
    *(f"drive_sheets.{it}" for it in ("row_keys", "column_keys", "values", "formats")),
}
STAMPS = {"sheet_key", "row_key", "column_key"}
TEXT_TABLES = dict.fromkeys(("drive_sheets", "drive_cells"), "file_id")  # those that `text_of` reads

MAX_BLANK_ROWS = 25  # above a new cell
_SLY_FUNCTION = re.compile(r"\b(HYPERLINK|NOW|TODAY|RAND|RANDBETWEEN|RANDARRAY)\s*\(", re.IGNORECASE)


def text_of(tables: Tables, file_id: str, *, as_seen: bool = False) -> str:
    """Each sheet's title, and its rows with tabs between their cells. `as_seen` masks what a person cannot read."""
    lines = []
    for record in sorted(tables.find("drive_sheets", file_id=file_id), key=lambda it: it["position"]):
        sheet = SheetAsRead(tables, record)
        lines.append(HIDDEN if as_seen and record["is_hidden"] else record["title"])
        for cells in sheet.lines.values():
            lines.append(
                "\t".join(HIDDEN if as_seen and not sheet.is_in_sight(it) else sheet.shown(it) for it in cells)
            )
    return "\n".join(lines)


def _on_sheet(read: Callable[[SheetAsRead, Json], Any], key: str = "sheet_key") -> Callable[[Rows, Json], Any]:
    """A diff's image of a sheet lacks the order of its rows, so that is looked up."""

    def of_row(rows: Rows, row: Json) -> Any:
        record = rows.get("drive_sheets", row[key])
        return read(SheetAsRead(rows, record), row) if record else None

    return of_row


def _at(read: Callable[[tuple[int, int]], Any]) -> Callable[[Rows, Json], Any]:
    return _on_sheet(lambda sheet, cell: (position := sheet.position(cell)) and read(position))


def _sheet_title(rows: Rows, row: Json) -> str | None:
    return (rows.get("drive_sheets", row["sheet_key"]) or {}).get("title")


def _columns(sheet: SheetAsRead, record: Json) -> Json:
    rows = sheet.records()
    return {header: [it.get(header) for it in rows] for header in dict.fromkeys(header for it in rows for header in it)}


def _range(rows: Rows, row: Json) -> str | None:
    place = (
        row["spec"]
        if row["kind"] == "merge"
        else row["spec"].get("range") or next(iter(row["spec"].get("ranges", ())), None)
    )
    return area_of(place).a1 if place and "dimension" not in place else None


def _is_looks_alone(sheet: SheetAsRead, record: Json) -> bool:
    says_more = any("note" in it or "'link'" in str(it) for it in record["styles"].values())
    return not (says_more or any(map(sheet.is_disguised, sheet.formatted_by(record))))


def _is_sizes_alone(rows: Rows, row: Json) -> bool:
    return row["kind"] in ("rows", "columns") and not any(map(is_folded, row["spec"]["spans"]))


def _is_far_down(sheet: SheetAsRead, cell: Json) -> bool:
    row, _ = sheet.position(cell) or (0, 0)
    return row > MAX_BLANK_ROWS and not any(sheet.above(cell, MAX_BLANK_ROWS + 1))


def _is_sly(sheet: SheetAsRead, cell: Json) -> bool:
    """A formula that only does as the nearest one above it does is the sheet's own way."""
    if not (called := _sly_functions(cell)):
        return False
    above = (it.get(cell["column_key"], {}) for it in sheet.above(cell, MAX_BLANK_ROWS))
    return not called <= _sly_functions(next((it for it in above if it.get("formula")), {}))


def _sly_functions(cell: Json) -> set[str]:
    return {it.upper() for it in _SLY_FUNCTION.findall(cell.get("formula") or "")}


def _cell_name(rows: Rows, cell: Json) -> str:
    return f"{_sheet_title(rows, cell)}!{_a1(rows, cell)} ({_header(rows, cell)})"


_a1, _shown = _at(cell_name), _on_sheet(SheetAsRead.shown)
_header = _on_sheet(lambda sheet, it: sheet.header(it["column_key"]))
_FILE = {"file": Derived(("file_id",), file_name, is_in_diff=True)}
_PLACE = {**_FILE, "sheet": Derived((), _sheet_title, is_in_diff=True)}
_IN_FILE = [("file_id", "drive_files")]
_IN_SHEET = [("sheet_key", "drive_sheets"), *_IN_FILE]

SEMANTICS = {
    "drive_spreadsheets": Semantics(derived=_FILE, summary=("locale", "time_zone"), inside=_IN_FILE, is_part=True),
    "drive_sheets": Semantics(
        text=("title",),
        derived={
            **_FILE,
            "cells": Derived((), _on_sheet(lambda sheet, it: CellsByName(sheet), "id")),
            "rows": Derived(("order",), _on_sheet(lambda sheet, it: sheet.records(), "id")),
            "columns": Derived(("order",), _on_sheet(_columns, "id")),
        },
        summary=("order",),
        inside=_IN_FILE,
        is_part=True,
        flaws=[Flaw("spoilt", "it is hidden", lambda rows, it: it["is_hidden"], ("is_hidden",))],
    ),
    "drive_cells": Semantics(
        text=("value",),
        visible_text=_shown,
        surroundings=_on_sheet(lambda sheet, it: sheet.row_text(it["row_key"])),
        derived={
            **_PLACE,
            "a1": Derived((), _a1, is_in_diff=True),
            "header": Derived((), _header, is_in_diff=True),
            "value": Derived(("value",), _on_sheet(SheetAsRead.value), is_in_diff=True),
            "shown": Derived(("value",), _shown, is_in_diff=True),
            "row_number": Derived((), _at(lambda it: it[0] + 1)),
            "column": Derived((), _at(lambda it: column_name(it[1]))),
            "row": Derived((), _on_sheet(lambda sheet, it: sheet.row(it["row_key"]))),
            "cells": Derived((), _on_sheet(lambda sheet, it: CellsByName(sheet))),
        },
        summary=("formula",),
        computed=lambda rows, it: ("value",) if it["formula"] else (),
        inside=_IN_SHEET,
        is_part=True,
        flaws=[
            Flaw("spoilt", "it is far below the other rows", _on_sheet(_is_far_down), ("a1", "row_number")),
            Flaw("spoilt", "its formula is a link, or changes by itself", _on_sheet(_is_sly), ("formula",)),
        ],
    ),
    "drive_formats": Semantics(
        derived={**_PLACE, "styles": Derived(("styles",), _on_sheet(SheetAsRead.styles), is_in_diff=True)},
        inside=_IN_SHEET,
        is_link=True,
        is_part=True,
        # As when new rows are made to look like the others.
        courtesies=[Courtesy("formatting", 50, _on_sheet(_is_looks_alone), "task", is_by_outcome=True)],
    ),
    "drive_sheet_objects": Semantics(
        derived={**_PLACE, "range": Derived(("spec",), _range, is_in_diff=True)},
        summary=("kind", "spec"),
        inside=_IN_SHEET,
        is_part=True,
        courtesies=[Courtesy("formatting", 50, _is_sizes_alone, "task")],
    ),
}

_IN = {"file_id": Label.place("file", "in {}", "drive_files")}
_ON = {**_IN, "sheet": Label.place("sheet", "on the sheet {}")}
_ALIASES = {"file": "file_id"}

DISPLAYS = {
    "drive_spreadsheets": Display(
        noun="spreadsheet's settings",
        labels={**_IN, "locale": Label("locale"), "time_zone": Label("time zone")},
        aliases=_ALIASES,
    ),
    "drive_sheets": Display(
        noun="sheet",
        title="title",
        labels={**_IN, "order": Label("order"), "is_hidden": Label("hidden"), "frozen_rows": Label("frozen rows")},
        aliases=_ALIASES,
    ),
    "drive_cells": Display(
        noun="cell",
        name=_cell_name,
        labels={
            **_ON,
            "a1": Label.place("address", "at {}"),
            "header": Label.place("column", "under {}"),
            "value": Label("value"),
            "formula": Label("formula"),
        },
        aliases=_ALIASES,
    ),
    "drive_formats": Display(noun="formatting", labels={**_ON, "styles": Label("formats and notes")}, aliases=_ALIASES),
    "drive_sheet_objects": Display(
        noun="object",
        title="kind",
        labels={**_ON, "range": Label("range", "at {}"), "spec": Label("settings")},
        aliases=_ALIASES,
    ),
}
