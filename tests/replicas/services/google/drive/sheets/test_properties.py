"""Random requests, some of them odd, and random edits beside a plain list of rows."""

import json
import random

import pytest

from soundstage_replicas.services.google.drive.sheets.requests import HANDLERS
from soundstage_replicas.services.google.drive.sheets.shapes import TYPES
from tests.replicas.services.google.calendar.test_properties import ODD, PYTHON
from tests.replicas.services.google.drive.sheets.ledger import URL, by, grid, rows
from tests.support.snapshots import journal_checked

TEXTS = ["", "a", "Invoices", "=A1+C2", "=SUM(C:C)", "1", ",", "(", "$1", "A1:B3"]
SEEDS = [*range(2), *(pytest.param(it, marks=pytest.mark.slow) for it in range(2, 12))]


def value(draw, kind, name="", depth=0):
    if draw.random() < 0.01:
        return draw.choice(ODD)
    if name == "fields":
        return draw.choice(["*", "*", "*", "range", "title,index", "userEnteredValue.numberValue", "a(b"])
    if name.endswith(("heetId", "Id")) and kind == "int32":
        return draw.choice([0, 0, 0, 0, 1, 5])
    if kind[0] in "[{":
        items = [value(draw, kind[1:-1], depth=depth) for _ in range(draw.choice([0, 1, 1, 2]))]
        return items if kind[0] == "[" else {draw.choice("01x"): it for it in items}
    if kind in ("GridRange", "DimensionRange") and draw.random() < 0.8:
        start, dimension = draw.randrange(5), draw.choice(["ROWS", "COLUMNS"])
        a1 = f"{'ABCDE'[start]}{draw.randint(1, 4)}:{draw.choice('CDEF')}{draw.choice(['', 4, 6])}"
        return grid(a1) if kind == "GridRange" else rows(start, start + draw.randint(0, 2), dimension)
    if (fields := TYPES.fields.get(kind)) is not None:
        chosen = (
            it
            for it in fields
            if draw.random() < (0.9, 0.6, 0.4, 0.2, 0.1, 0)[depth] and not it.startswith(("dataSource", "table"))
        )
        return {it: value(draw, fields[it], it, depth + 1) for it in chosen}
    numbers = [0, 1, 2, 3, 5, -1, 2**31 - 1]
    return draw.choice(
        kind.split("|")
        if "|" in kind
        else {"bool": [True, False], "int32": numbers, "double": [*numbers, 0.5]}.get(kind, TEXTS)
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_odd_requests_crash_nothing_and_the_journal_agrees_with_snapshots(stage, book, seed):
    draw, kinds = random.Random(seed), sorted(HANDLERS) * 4
    book.batch(
        updateSheetProperties={
            "properties": {"gridProperties": {"rowCount": 12, "columnCount": 8}},
            "fields": "gridProperties",
        }
    )
    with journal_checked(stage, book.env, "drive"):
        for kind in sorted(draw.sample(kinds, len(kinds)), key=lambda it: it == "deleteSheet"):
            body = {
                "requests": [{kind: value(draw, TYPES.fields["Request"][kind])}],
                "includeSpreadsheetInResponse": True,
            }
            book.env.request("POST", f"{URL}/budget:batchUpdate", content=json.dumps(body))
        for it in book.call("GET")["sheets"]:
            book.call(
                "POST",
                ":getByDataFilter",
                {"dataFilters": [{"gridRange": grid("A1:H12", it["properties"]["sheetId"])}], "includeGridData": True},
            )
        steps = book.env.steps()
    assert [(it.request.body, it.gap) for it in steps if it.reply.status >= 500] == []
    assert [it.reply.body for it in steps if it.error and PYTHON.search(it.reply.body)] == []
    assert [it.request.body for it in steps if it.error and it.statements] == []
    assert sum(bool(it.statements) for it in steps) > 20


@pytest.mark.parametrize("seed", SEEDS)
def test_a_sheet_holds_what_a_list_of_rows_would(book, seed):
    draw, table = random.Random(seed), [["", "", ""] for _ in range(12)]
    book.batch(
        addSheet={"properties": {"sheetId": 9, "title": "T", "gridProperties": {"rowCount": 12, "columnCount": 3}}}
    )
    for _ in range(30):
        start = draw.randrange(len(table) - 1)
        end, action = draw.randint(start + 1, min(start + 5, len(table) - 1)), draw.randrange(7)
        if action == 0:
            book.batch(insertDimension={"range": rows(start, end, sheet=9)})
            table[start:start] = [["", "", ""] for _ in range(start, end)]
        elif action == 1 and len(table) > 9:
            book.batch(deleteDimension={"range": rows(start, end, sheet=9)})
            del table[start:end]
        elif action == 2:
            book.batch(moveDimension={"source": rows(start, end, sheet=9), "destinationIndex": len(table)})
            table = table[:start] + table[end:] + table[start:end]
        elif action == 3:
            width = draw.randint(1, 3)
            book.batch(sortRange={"range": grid(f"A{start + 1}:{'ABC'[width - 1]}{end}", 9), "sortSpecs": by(0)})
            parts = sorted((it[:width] for it in table[start:end]), key=lambda it: it[0] or 9)
            table[start:end] = [part + it[width:] for part, it in zip(parts, table[start:end], strict=True)]
        else:
            lines = [
                draw.choice([list(draw.choice(table[start:end])), draw.choices([1, 2, 3, "", None], k=3)])
                for _ in range(start, end)
            ]
            book.put(f"T!A{start + 1}", *lines)
            table[start:end] = [
                [a if b is None else b for a, b in zip(*it, strict=True)]
                for it in zip(table[start:end], lines, strict=True)
            ]
        found = book.get("T", "UNFORMATTED_VALUE")
        assert [[*it, "", "", ""][:3] for it in [*found, *[[]] * len(table)]][: len(table)] == table
