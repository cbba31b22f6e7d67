"""Writing one cell of a large sheet beside one of a small sheet, in time and in the journal's bytes."""

import json
import time
from functools import partial
from itertools import count

from pydantic_core import to_json

from tests.benchmarks.harness import Figure, against_smaller, compare

HOST, SPREADSHEETS, COLUMNS = "sheets.googleapis.com", "/v4/spreadsheets", 10
SMALL, LARGE, TARGET = 10_000, 100_000, 1.5
KINDS = "values", "a formula in each row", "sorted rows"


def figures(bench):
    for kind in KINDS:
        with bench.embedded.environment("company/drive") as env:
            sheets = bench.connect(env, HOST)
            large, small = (partial(write, sheets, made(sheets, it, kind), count()) for it in (LARGE, SMALL))
            name = f"Sheets: writing a cell of {LARGE:,} and of {SMALL:,}, with {kind}"
            yield against_smaller(name, large, small, target=TARGET)
            ours, theirs = (journal_bytes(env, it) for it in (large, small))
            yield Figure(f"{name}, in the journal", f"{ours} bytes against {theirs}", ours / theirs, TARGET, "times")
    with bench.embedded.environment("company/drive") as env:
        sheets = bench.connect(env, HOST)
        paths = [made(sheets, it, "a total") for it in (LARGE, SMALL)]
        for it in paths:
            sheets.send("PUT", f"{it}/values/L1?valueInputOption=USER_ENTERED", {"values": [["=SUM(C:C)"]]})
        large, small = compare(*(partial(write, sheets, it, count()) for it in paths), 3)
        print(f"       Sheets: writing a cell that a total reads took {large * 1000:.0f} and {small * 1000:.0f} ms")


def made(sheets, cells, kind):
    path = f"{SPREADSHEETS}/{json.loads(sheets.send('POST', SPREADSHEETS, {'properties': {}}))['spreadsheetId']}"
    lines = [[(row * 7919 + it) % 10_007 for it in range(COLUMNS)] for row in range(cells // COLUMNS)]
    for row, line in enumerate(lines if "formula" in kind else (), 1):
        line[-1] = f"=SUM(A{row}:I{row})"
    start = time.perf_counter()
    sheets.send("PUT", f"{path}/values/A1?valueInputOption=USER_ENTERED", {"values": lines})
    print(f"       Sheets: writing {cells:,} cells with {kind} took {time.perf_counter() - start:.1f} s")
    if "sorted" in kind:
        sort = {"range": {}, "sortSpecs": [{"dimensionIndex": 0, "sortOrder": "ASCENDING"}]}
        sheets.send("POST", f"{path}:batchUpdate", {"requests": [{"sortRange": sort}]})
    return path


def write(sheets, path, numbers):
    sheets.send("PUT", f"{path}/values/C500?valueInputOption=USER_ENTERED", {"values": [[f"{next(numbers)}.5"]]})


def journal_bytes(env, work):
    """Those of the step's request, reply, statements and rows."""
    run = env.start_run()
    work()
    (step,) = run.steps()
    return len(to_json(step))
