"""Putting content together from its start to its end."""

from dataclasses import dataclass

from soundstage_replicas.plugin import Ids, Json
from soundstage_replicas.services.google.common.cpu_limit import check_time_left
from soundstage_replicas.services.google.drive.docs.defaults import LINK_STYLE
from soundstage_replicas.services.google.drive.docs.grid import Grid, GridCell
from soundstage_replicas.services.google.drive.docs.model import (
    MAX_LIST_LEVEL,
    OBJECT,
    PLAIN,
    SECTION,
    TABLE_END,
    Content,
    Mark,
    Segment,
    Tab,
    check_size,
    check_table,
    to_units,
)

MAX_LINK_CHARACTERS = 2048


@dataclass
class Totals:
    """What all the builders of one document have made."""

    characters: int = 0
    paragraphs: int = 0

    def add(self, characters: int, paragraphs: int = 0) -> None:
        self.characters += characters
        self.paragraphs += paragraphs
        check_size(self.characters, self.paragraphs)
        check_time_left()


class Builder:
    """That of a segment, or of a cell in `depth` tables."""

    def __init__(self, ids: Ids, totals: Totals | None = None, depth: int = 0) -> None:
        self.ids = ids
        self._totals, self._depth = totals or Totals(), depth
        self._done: list[Content] = []
        self.line: list[Content] = []

    def inner(self, *, is_cell: bool = True) -> "Builder":
        check_table(0, 0, self._depth + is_cell)
        return Builder(self.ids, self._totals, self._depth + is_cell)

    def write(self, text: str, style: Json) -> None:
        """The text holds no newline."""
        if units := to_units(text):
            self._totals.add(len(units))
            self.line.append(Content.of(units, Mark(style) if style else PLAIN))

    def put(self, **props: object) -> None:
        self._totals.add(1)
        self.line.append(Content.of(OBJECT, Mark(props=props)))

    def end_paragraph(self, props: Json) -> None:
        self._totals.add(1, 1)
        styles = [it.marks[0].style for it in self.line] or [{}]
        is_uniform = "link" not in styles[0] and all(it == styles[0] for it in styles)
        self._done += [*self.line, Content.of("\n", Mark(styles[0] if is_uniform else {}, props))]
        self.line = []

    def add_table(self, cells: dict[tuple[int, int], GridCell]) -> None:
        """The cells are by row and column. Any that is missing is blank."""
        if not cells:
            return
        height, width = (max(it[axis] for it in cells) + 1 for axis in (0, 1))
        check_table(height, width)
        self._totals.add(0, height * width - len(cells))
        grid = Grid.blank(height, width)
        for (top, left), cell in cells.items():
            cell.set_spans(min(cell.spans[0], height - top), min(cell.spans[1], width - left))
            grid.cells[top][left] = cell
        self._end_with_paragraph()
        self._done.append(grid.content())

    def _end_with_paragraph(self) -> None:
        if self.line or not self._done or self._done[-1].text.endswith(TABLE_END):
            self.end_paragraph({})

    def content(self) -> Content:
        self._end_with_paragraph()
        return Content.joined(self._done)

    def tab(self) -> Tab:
        body = Content.joined([Content.of(SECTION), self.content()])
        return Tab(segments={"": Segment(body.text, body.marks)})


def linked(url: str | None) -> Json:
    return {"link": {"url": url}, **LINK_STYLE} if url and len(url) <= MAX_LINK_CHARACTERS else {}


def bullet(list_id: str, level: int, preset: str) -> Json:
    return {"bullet": {"listId": list_id, "level": max(0, min(level, MAX_LIST_LEVEL)), "preset": preset}}
