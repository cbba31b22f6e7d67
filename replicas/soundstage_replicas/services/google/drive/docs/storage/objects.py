"""Named ranges, tables and sections as rows."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from soundstage_replicas.plugin import Ids, Json
from soundstage_replicas.services.google.drive.docs.blocks import Section, Table, blocks_of, walk
from soundstage_replicas.services.google.drive.docs.model import SECTION, TABLE, Tab, new_id

_KINDS = {SECTION: "section", TABLE: "table"}


def give_ids(tab: Tab, stored: Iterable[Json], ids: Ids) -> None:
    """A new table or section takes the place of one that is gone, since it may be that one written again."""
    for character, kind in _KINDS.items():
        found = [
            (segment, it.start())
            for segment in tab.segments.values()
            for it in re.finditer(character, segment.text)
            if it.start() or segment.marks[0].props
        ]
        kept = {segment.marks[index].id for segment, index in found}
        gone = (it["id"] for it in stored if (it["tab_id"], it["kind"]) == (tab.id, kind) and it["id"] not in kept)
        for segment, index in found:
            if not (mark := segment.marks[index]).id:
                segment.marks[index] = replace(mark, id=next(gone, None) or new_id(ids))


def rows_of(tab: Tab) -> Iterator[Json]:
    """A named range goes with the last of its content."""
    blank: Json = {"tab_id": tab.id, "name": None, "rows": None, "columns": None, "properties": {}}
    if tab.ranges:
        in_use = {it for segment in tab.segments.values() for mark in set(segment.marks) for it in mark.ranges}
        ranges = ((id, name) for id, name in tab.ranges.items() if id in in_use)
        yield from (blank | {"id": id, "kind": "named_range", "name": name} for id, name in ranges)
    for segment in tab.segments.values():
        if not (TABLE in segment.text or segment.text.count(SECTION) > 1 or segment.marks[0].props):
            continue
        for block in walk(blocks_of(segment)):
            if isinstance(block, Table):
                yield blank | {"id": block.mark.id, "kind": "table", **_of_table(block)}
            elif isinstance(block, Section) and block.mark.id:
                style = {name: it for name, it in block.mark.props.items() if not name.endswith("Id")}
                yield blank | {"id": block.mark.id, "kind": "section", "properties": style}


def _of_table(table: Table) -> Json:
    rows = list(enumerate(table.rows))
    styles = {
        "columns": [{"column": index, **it} for index, it in enumerate(table.mark.props["columns"]) if it],
        "rows": [{"row": index, **it.mark.props} for index, it in rows if it.mark.props],
        "cells": [
            {"row": top, "column": left, **it.mark.props}
            for top, row in rows
            for left, it in enumerate(row.cells)
            if it.mark.props
        ],
    }
    properties = {name: it for name, it in styles.items() if it}
    return {"rows": len(table.rows), "columns": len(table.rows[0].cells), "properties": properties}


def consequences(old: Json, new: Json) -> set[str]:
    """The paragraphs tell of a table's new rows and columns, and its styles merely move with them."""
    is_resized = (old["rows"], old["columns"]) != (new["rows"], new["columns"])
    return {"rows", "columns", *["properties"] * (is_resized and _styles(new) <= _styles(old))}


def _styles(row: Json) -> set[str]:
    unplaced = {"row": None, "column": None, "rowSpan": None, "columnSpan": None}
    styles = (it for group in row["properties"].values() for it in group)
    return {json.dumps(it | unplaced, sort_keys=True) for it in styles}
