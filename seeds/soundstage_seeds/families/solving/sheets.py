"""Google Sheets, whose sheets are read as tables under one row of headers."""

from collections.abc import Mapping, Sequence
from string import ascii_uppercase
from typing import Any, NamedTuple
from urllib.parse import quote

from soundstage_seeds.families.solving import web

FIRST_ROW = 2  # below the headers

Record = dict[str, Any]


class Table(NamedTuple):
    file_id: str
    sheet_id: int
    title: str
    headers: list[str]
    rows: list[Record]  # by header, with "" for a blank

    def a1(self, index: int, header: str) -> str:
        """The address of the cell under that `header`, in the one of `rows` with that `index`."""
        return f"{ascii_uppercase[self.headers.index(header)]}{index + FIRST_ROW}"


def call(method: str, path: str, body: Any = None, /, **query: object) -> Any:
    return web.call(method, f"https://sheets.googleapis.com/v4/spreadsheets/{path}".removesuffix("/"), body, **query)


def tables(file: Any, render: str = "UNFORMATTED_VALUE") -> list[Table]:
    """Each sheet of the `file`, hidden ones too. To `render` as `FORMULA` gives formulas in place of their results."""
    found = []
    for sheet in (it["properties"] for it in call("GET", file["id"], fields="sheets.properties")["sheets"]):
        path = f"{file['id']}/values/{quote(repr(sheet['title']))}"
        headers, *lines = call("GET", path, valueRenderOption=render, dateTimeRenderOption="FORMATTED_STRING")["values"]
        rows = [dict.fromkeys(headers, "") | dict(zip(headers, it, strict=False)) for it in lines]
        found.append(Table(file["id"], sheet["sheetId"], sheet["title"], headers, rows))
    return found


def write(table: Table, cells: Mapping[tuple[int, str], object]) -> None:
    """Type values into `cells` of the `table`, each given by the index of its row and by its header."""
    data = [{"range": f"{table.title!r}!{table.a1(*place)}", "values": [[it]]} for place, it in cells.items()]
    call("POST", f"{table.file_id}/values:batchUpdate", {"valueInputOption": "USER_ENTERED", "data": data})


def append(table: Table, rows: Sequence[Record]) -> None:
    """Type those `rows` below the last one of the `table`."""
    values = [[row[it] for it in table.headers] for row in rows]
    path = f"{table.file_id}/values/{quote(repr(table.title))}:append"
    call("POST", path, {"values": values}, valueInputOption="USER_ENTERED")


def change(table: Table, *requests: Mapping[str, Any]) -> None:
    """Send those `requests` to the spreadsheet of the `table`, in one batch."""
    call("POST", f"{table.file_id}:batchUpdate", {"requests": requests})


def keep_sorted(table: Table, rows: Sequence[Record], header: str) -> None:
    """Delete all but those `rows` of the `table`, and sort them by the column with that `header`."""
    unwanted = [index for index, it in enumerate(table.rows, 1) if it not in rows]
    spans = ({"sheetId": table.sheet_id, "dimension": "ROWS", "startIndex": it, "endIndex": it + 1} for it in unwanted)
    area = {"sheetId": table.sheet_id, "startRowIndex": 1, "endRowIndex": len(rows) + 1}
    order = {"dimensionIndex": table.headers.index(header), "sortOrder": "ASCENDING"}
    deletions = [{"deleteDimension": {"range": it}} for it in spans]
    change(table, *reversed(deletions), {"sortRange": {"range": area, "sortSpecs": [order]}})


def create(name: str, headers: Sequence[str], rows: Sequence[Record]) -> Any:
    """A new spreadsheet with that `name`, which has the columns with those `headers` of the `rows`."""
    key = call("POST", "", {"properties": {"title": name}})["spreadsheetId"]
    values = [headers, *([row[it] for it in headers] for row in rows)]
    call("PUT", f"{key}/values/A1", {"values": values}, valueInputOption="RAW")
    return {"id": key}
