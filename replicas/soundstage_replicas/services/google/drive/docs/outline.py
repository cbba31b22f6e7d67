"""What a document's rows say when they are read in order."""

from collections.abc import Iterator

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.drive.kinds import Tables

_PLACES = {"header": 0, "body": 1, "footnote": 2, "footer": 3}


def text_of(tables: Tables, file_id: str) -> str:
    """All that a person reads in the file: a line for each paragraph, and for each tab's title if there are several."""
    tabs = sorted(tables.find("drive_tabs", file_id=file_id), key=lambda it: it["number"])
    lines = {it["id"]: [it["title"]] * (len(tabs) > 1) for it in _below(tabs, None)}
    for row in sorted(tables.find("drive_paragraphs", file_id=file_id), key=_order):
        lines.setdefault(row["tab_id"], []).append(row["text"].replace("\v", "\n"))
    return "\n".join(it for tab in lines.values() for it in tab).strip("\n")


def _below(tabs: list[Json], parent_id: str | None) -> Iterator[Json]:
    for tab in (it for it in tabs if it["parent_id"] == parent_id):
        yield tab
        yield from _below(tabs, tab["id"])


def _order(row: Json) -> tuple[int, str, int]:
    return _PLACES.get(row["place"], 1), row["segment_id"], row["position"]


def _segment_of(tables: Tables, row: Json) -> list[Json]:
    """A diff's row lacks the bookkeeping, so it is looked up. There is nothing if it is gone."""
    rows = tables.find("drive_paragraphs", file_id=row["file_id"])
    own = next(((it["tab_id"], it["segment_id"]) for it in rows if it["id"] == row["id"]), None)
    return sorted((it for it in rows if (it["tab_id"], it["segment_id"]) == own), key=_order)


def heading_above(tables: Tables, row: Json) -> str | None:
    heading = None
    for other in _segment_of(tables, row):
        if other["id"] == row["id"]:
            break
        if other["style"] not in ("NORMAL_TEXT", "SUBTITLE") and other["text"].strip():
            heading = other["text"]
    return heading


def column_header(tables: Tables, row: Json) -> str | None:
    """For a paragraph in a table, the text of the first cell of its column."""
    headers, _, column = _in_table(tables, row)
    return headers[column] if headers else None


def row_by_header(tables: Tables, row: Json) -> dict[str, str] | None:
    """For a paragraph in a table, the texts of the cells of its row."""
    headers, cells, _ = _in_table(tables, row)
    return dict(zip(headers, cells, strict=False)) or None


def _in_table(tables: Tables, row: Json) -> tuple[list[str], list[str], int]:
    """The first row of its table, its own row and its column."""
    open_tables: list[list[list[list[str]]]] = []
    first: list[list[str]] = []
    own: list[list[str]] = []
    column = 0
    for other in _segment_of(tables, row):
        for name, _ in other["layout"].get("before", ()):
            if name == "table":
                open_tables.append([])
            elif name == "row":
                open_tables[-1].append([])
            elif name == "cell":
                open_tables[-1][-1].append([])
            elif name == "end":
                open_tables.pop()
        if open_tables:
            table = open_tables[-1]
            table[-1][-1].append(other["text"])
            if other["id"] == row["id"]:
                first, own, column = table[0], table[-1], len(table[-1]) - 1
    return ["\n".join(it).strip() for it in first], ["\n".join(it).strip() for it in own], column
