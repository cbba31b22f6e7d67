"""A paragraph as a row, and back.

A row's `layout` has what only the service reads, and leaves out whatever is plain:

    before   the structure between it and the last paragraph, as [name, mark]
    runs     [length in characters, mark]
    newline  the mark of its newline
    list     the id and the preset of its list
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.drive.docs.blocks import Paragraph, by_style, paragraph_at
from soundstage_replicas.services.google.drive.docs.defaults import PRESETS_OF_TYPES, list_type
from soundstage_replicas.services.google.drive.docs.model import (
    CELL,
    OBJECT,
    PLAIN,
    ROW,
    SECTION,
    TABLE,
    TABLE_END,
    Content,
    Mark,
    Segment,
    to_units,
)
from soundstage_replicas.services.google.drive.docs.storage.matching import Item

_CHARACTERS = {"section": SECTION, "table": TABLE, "row": ROW, "cell": CELL, "end": TABLE_END}
_NAMES = {character: name for name, character in _CHARACTERS.items()}
_INDENTS = {"indentStart", "indentFirstLine"}
_USUAL_FONTS = {"Arial", "Calibri", "Cambria", "Consolas", "Courier New", "Georgia", "Helvetica", "Inter", "Lato"}
_USUAL_FONTS |= {"Montserrat", "Open Sans", "Roboto", "Roboto Mono", "Times New Roman", "Trebuchet MS", "Verdana"}


def segment_of(rows: Sequence[Json]) -> Segment:
    whole = Content.joined(part for row in rows for part in _parts_of(row))
    segment = Segment(whole.text, whole.marks, rows[0]["place"])
    if segment.place == "body" and not segment.text.startswith(SECTION):
        segment.splice(0, 0, Content.of(SECTION))
    return segment


def _parts_of(row: Json) -> Iterator[Content]:
    layout, text, start = row["layout"], row["text"], 0
    for name, mark in layout.get("before", ()):
        yield Content.of(_CHARACTERS[name], _read_mark(mark))
    for length, mark in layout.get("runs", ()):
        yield Content.of(OBJECT if "props" in mark else to_units(text[start : start + length]), _read_mark(mark))
        start += length
    yield Content.of(to_units(text[start:]))
    props = {**row["paragraph_style"], "namedStyleType": row["style"]}
    if row["list_type"]:
        list_id, preset = layout.get("list") or (f"kix.{row['list_type']}", PRESETS_OF_TYPES[row["list_type"]])
        props["bullet"] = {"listId": list_id, "level": row["list_level"] or 0, "preset": preset}
    yield Content.of("\n", _read_mark({**layout.get("newline", {}), "props": props, "id": row["id"]}))


def _read_mark(stored: Json) -> Mark:
    if not stored:
        return PLAIN
    return Mark(stored.get("style", {}), stored.get("props", {}), tuple(stored.get("ranges", ())), stored.get("id", ""))


def _stored_mark(mark: Mark) -> Json:
    return _without_empty(style=mark.style, props=mark.props, ranges=list(mark.ranges), id=mark.id)


def _without_empty(**values: object) -> Json:
    return {name: it for name, it in values.items() if it}


def rows_of(segment: Segment) -> Iterator[tuple[str, Json]]:
    """Each paragraph's columns, after the id of the row that it came from."""
    end = 0
    for start, newline in segment.paragraphs(0, len(segment)):
        before = [[_NAMES[segment.text[it]], _stored_mark(segment.marks[it])] for it in range(end, start)]
        paragraph = paragraph_at(segment, start, newline)
        # Every body starts with a section break, so a plain one goes without saying.
        yield paragraph.mark.id, _columns(paragraph, [] if not end and before == [["section", {}]] else before)
        end = newline + 1


def _columns(paragraph: Paragraph, before: Sequence[object]) -> Json:
    mark, bullet = paragraph.mark, paragraph.bullet
    runs = [[len(it.text), _stored_mark(it.mark)] for it in paragraph.runs]
    objects = [it.mark.props for it in paragraph.runs if it.kind]
    return {
        "text": paragraph.text,
        "style": paragraph.style,
        "list_type": bullet and list_type(bullet["preset"]),
        "list_level": bullet and bullet["level"],
        "paragraph_style": {name: it for name, it in mark.props.items() if name not in ("namedStyleType", "bullet")},
        "formats": _formats(paragraph),
        "objects": [{name: it for name, it in props.items() if name != "id"} for props in objects],
        "layout": _without_empty(
            before=before,
            runs=runs if any(it[1] for it in runs) else None,
            newline=_without_empty(style=mark.style, ranges=list(mark.ranges)),
            list=bullet and [bullet["listId"], bullet["preset"]],
        ),
    }


def _formats(paragraph: Paragraph) -> list[Json]:
    runs = by_style(paragraph.runs)
    found = [({"text": it.text} if len(runs) > 1 else {}) | it.mark.style for it in runs if it.mark.style]
    # Nobody sees the style of a newline, but the name of a font can say anything to a reader of the API.
    font = paragraph.mark.style.get("weightedFontFamily")
    if font and font["fontFamily"] not in _USUAL_FONTS and all(it.get("weightedFontFamily") != font for it in found):
        found.append({"text": "", "weightedFontFamily": font})
    return found


def items(old: Sequence[Json], new: Sequence[tuple[str, Json]]) -> tuple[list[Item], list[Item]]:
    """The stored rows and those of `rows_of`, as they are matched. A cell is known by the paragraphs that it had."""
    old_cells = dict(zip((it["id"] for it in old), _cell_numbers(old), strict=True))
    new_cells = list(_cell_numbers(it for _, it in new))
    same: dict[int | None, int | None] = {None: None}
    for (id, _), cell in zip(new, new_cells, strict=True):
        if old_cells.get(id) is not None:
            same.setdefault(cell, old_cells[id])
    kept = {it: it for it in same.values()}
    return (
        [Item(it["id"], it["text"], kept.get(old_cells[it["id"]])) for it in old],
        [Item(id, it["text"], same.get(cell)) for (id, it), cell in zip(new, new_cells, strict=True)],
    )


def _cell_numbers(rows: Iterable[Json]) -> Iterator[int | None]:
    open_cells: list[int | None] = [None]
    for number, row in enumerate(rows):
        for name, _ in row["layout"].get("before", ()):
            if name == "table":
                open_cells.append(None)
            elif name == "cell":
                open_cells[-1] = number
            elif name == "end":
                open_cells.pop()
        yield open_cells[-1]


def consequences(old: Json, new: Json) -> set[str]:
    """The columns that differ only because another was edited."""
    found = set()
    if old["text"] != new["text"] and not _is_restyled(old, new):
        found.add("formats")
    if old["list_type"] != new["list_type"]:
        found.add("list_level")
        styles = [
            {name: it for name, it in row["paragraph_style"].items() if name not in _INDENTS} for row in (old, new)
        ]
        if styles[0] == styles[1]:
            found.add("paragraph_style")
    return found


def _is_restyled(old: Json, new: Json) -> bool:
    """Whether there is a new style, or a word that stayed looks different."""
    known = {_style_key(it) for it in old["formats"]}
    if any(_style_key(it) not in known for it in new["formats"]):
        return True
    before, after = _styles_of_words(old), _styles_of_words(new)
    return any(before[it].isdisjoint(after[it]) for it in before.keys() & after.keys())


def _styles_of_words(row: Json) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    start = 0
    for length, mark in row["layout"].get("runs") or [(len(row["text"]), {})]:
        style = _style_key(mark.get("style", {}))
        for word in re.findall(r"\w+", row["text"][start : start + length]):
            found.setdefault(word, set()).add(style)
        start += length
    return found


def _style_key(style: Json) -> str:
    return json.dumps({**style, "text": None}, sort_keys=True)
