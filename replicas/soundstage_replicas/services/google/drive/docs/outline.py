"""What a document's rows say when they are read in order."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.drive.docs.hidden import legible_text
from soundstage_replicas.services.google.drive.kinds import Tables

_PLACES = {"header": 0, "body": 1, "footnote": 2, "footer": 3}


def text_of(tables: Tables, file_id: str, *, as_seen: bool = False) -> str:
    """A line for each paragraph, and for each tab's title if there are several. `as_seen` masks what cannot be read."""
    tabs = sorted(tables.find("drive_tabs", file_id=file_id), key=lambda it: it["number"])
    lines = {it["id"]: [it["title"]] * (len(tabs) > 1) for it in _below(tabs, None)}
    rows = tables.find("drive_paragraphs", file_id=file_id)
    places = _all_surroundings(rows) if as_seen else {}
    for row in sorted(rows, key=_order):
        text = _as_seen(tables, row, places[row["id"]]) if as_seen else row["text"]
        lines.setdefault(row["tab_id"], []).append(text.replace("\v", "\n"))
    return "\n".join(it for tab in lines.values() for it in tab).strip("\n")


def has_hidden_text(tables: Tables, row: Json) -> bool:
    """A diff's image of a paragraph lacks its layout, so that is looked up."""
    stored = tables.get("drive_paragraphs", row["file_id"], row["id"])
    return bool(stored and _as_seen(tables, stored, surroundings(tables, stored)) != stored["text"])


def _as_seen(tables: Tables, row: Json, place: "Surroundings") -> str:
    tab = tables.get("drive_tabs", row["file_id"], row["tab_id"])
    return legible_text(row, tab, place.cell_style or {}) if tab else str(row["text"])


def _below(tabs: list[Json], parent_id: str | None) -> Iterator[Json]:
    for tab in (it for it in tabs if it["parent_id"] == parent_id):
        yield tab
        yield from _below(tabs, tab["id"])


def _order(row: Json) -> tuple[int, str, int]:
    return _PLACES.get(row["place"], 1), row["segment_id"], row["position"]


class Surroundings(NamedTuple):
    """Those of a paragraph. In a table, `first` and `own` are rows, with the paragraphs of each cell."""

    heading: str | None = None
    first: Sequence[list[str]] = ()
    own: Sequence[list[str]] = ()
    column: int = 0
    cell_style: Json | None = None

    @property
    def header(self) -> str | None:
        return _in_cell(self.first[self.column]) if self.first else None

    @property
    def row(self) -> dict[str, str] | None:
        return dict(zip(map(_in_cell, self.first), map(_in_cell, self.own), strict=False)) or None


def _in_cell(paragraphs: list[str]) -> str:
    return "\n".join(paragraphs).strip()


# The grader asks about each paragraph of a document in turn, and is given the same rows each time.
_recent: deque[tuple[Sequence[Json], dict[str, Surroundings]]] = deque(maxlen=4)


def surroundings(tables: Tables, row: Json) -> Surroundings:
    return _all_surroundings(tables.find("drive_paragraphs", file_id=row["file_id"])).get(row["id"], Surroundings())


def _all_surroundings(rows: Sequence[Json]) -> dict[str, Surroundings]:
    found = next((it for known, it in list(_recent) if rows and known[0] is rows[0] and known == rows), None)
    if found is None and rows:
        segments = groupby(sorted(rows, key=lambda it: (it["tab_id"], *_order(it))), itemgetter("tab_id", "segment_id"))
        found = dict(it for _, segment in segments for it in _surroundings_in(segment))
        _recent.append((rows, found))
    return found or {}


def _surroundings_in(segment: Iterable[Json]) -> Iterator[tuple[str, Surroundings]]:
    heading = None
    open_tables: list[list[list[list[str]]]] = []
    cell_styles: dict[int, Json] = {}  # by how deep each open cell is
    for row in segment:
        for name, mark in row["layout"].get("before", ()):
            if name == "table":
                open_tables.append([])
            elif name == "row":
                open_tables[-1].append([])
            elif name == "cell":
                open_tables[-1][-1].append([])
                cell_styles[len(open_tables)] = mark.get("props", {})
            elif name == "end":
                open_tables.pop()
        if open_tables:
            first, own = open_tables[-1][0], open_tables[-1][-1]
            own[-1].append(row["text"])
            yield row["id"], Surroundings(heading, first, own, len(own) - 1, cell_styles[len(open_tables)])
        else:
            yield row["id"], Surroundings(heading)
        if row["style"] not in ("NORMAL_TEXT", "SUBTITLE") and row["text"].strip():
            heading = row["text"]
