"""The sizes of rows and columns, and which of them are hidden."""

from itertools import groupby

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.drive.sheets import objects
from soundstage_replicas.services.google.drive.sheets.areas import COLUMNS, ROWS
from soundstage_replicas.services.google.drive.sheets.grid import Sheet
from soundstage_replicas.services.google.drive.sheets.workbook import Workbook

KINDS = {ROWS: "rows", COLUMNS: "columns"}  # of the objects that hold them
DEFAULT_PIXELS = {ROWS: 21, COLUMNS: 100}

_SPAN = "startIndex", "endIndex"


def read(book: Workbook, sheet: Sheet, dimension: str) -> dict[int, Json]:
    """The DimensionProperties of those that have any, by their positions."""
    spans = [span for it in book.objects(KINDS[dimension], sheet) for span in it["spec"]["spans"]]
    book.work.read(sum(it["endIndex"] - it["startIndex"] for it in spans))
    return {
        position: {name: it for name, it in span.items() if name not in _SPAN}
        for span in spans
        for position in range(span["startIndex"], span["endIndex"])
    }


def hidden(properties: dict[int, Json]) -> set[int]:
    return {position for position, it in properties.items() if it.get("hiddenByUser")}


def write(book: Workbook, sheet: Sheet, dimension: str, properties: dict[int, Json]) -> None:
    book.changed.is_reshaped |= dimension == ROWS and hidden(properties) != hidden(read(book, sheet, ROWS))  # SUBTOTAL
    spans = []
    listed = enumerate(sorted(position for position, it in properties.items() if it))
    for (_, alike), run in groupby(listed, lambda it: (it[1] - it[0], properties[it[1]])):
        positions = [position for _, position in run]
        spans.append({"startIndex": positions[0], "endIndex": positions[-1] + 1, **alike})
    record = next(iter(book.objects(KINDS[dimension], sheet)), None)
    if record and spans:
        book.db.update(record, spec={"spans": spans})
    elif record:
        book.db.delete(record)
    elif spans:
        objects.add(book, KINDS[dimension], sheet, {"spans": spans})
