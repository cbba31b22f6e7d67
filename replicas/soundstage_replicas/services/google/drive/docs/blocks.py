"""Content as a tree of paragraphs, tables and section breaks, for all that reads it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.drive.docs.model import (
    CELL,
    OBJECT,
    ROW,
    SECTION,
    STRUCTURE,
    TABLE,
    TABLE_END,
    Content,
    Mark,
    from_units,
)

_TOKEN = re.compile(f"[{STRUCTURE}]|[^\n]*\n")


@dataclass(slots=True)
class Run:
    """Text in one style and without a newline, or one object."""

    start: int
    end: int
    text: str
    mark: Mark

    @property
    def kind(self) -> str | None:
        """That of the object."""
        return self.mark.props.get("kind")


@dataclass(slots=True)
class Paragraph:
    start: int
    end: int
    runs: list[Run]
    mark: Mark  # of its newline

    @property
    def text(self) -> str:
        return "".join(it.text for it in self.runs)

    @property
    def style(self) -> str:
        return str(self.mark.props.get("namedStyleType", "NORMAL_TEXT"))

    @property
    def bullet(self) -> Json | None:
        """Its `listId`, `level` and `preset`."""
        return self.mark.props.get("bullet")


@dataclass(slots=True)
class Section:
    start: int
    end: int
    mark: Mark


@dataclass(slots=True)
class Cell:
    start: int
    end: int
    mark: Mark
    blocks: "list[Block]" = field(default_factory=list)


@dataclass(slots=True)
class TableRow:
    start: int
    end: int
    mark: Mark
    cells: list[Cell] = field(default_factory=list)


@dataclass(slots=True)
class Table:
    start: int
    end: int
    mark: Mark
    rows: list[TableRow] = field(default_factory=list)


Block = Paragraph | Table | Section


def blocks_of(content: Content) -> list[Block]:
    top: list[Block] = []
    open_tables: list[Table] = []
    for token in _TOKEN.finditer(content.text):
        (start, end), text = token.span(), token[0]
        mark = content.marks[start]
        if text == ROW:
            open_tables[-1].rows.append(TableRow(start, end, mark))
        elif text == CELL:
            open_tables[-1].rows[-1].cells.append(Cell(start, end, mark))
        elif text == TABLE_END:
            _close(open_tables.pop(), end)
        else:
            siblings = open_tables[-1].rows[-1].cells[-1].blocks if open_tables else top
            if text == TABLE:
                open_tables.append(Table(start, end, mark))
                siblings.append(open_tables[-1])
            else:
                siblings.append(Section(start, end, mark) if text == SECTION else paragraph_at(content, start, end - 1))
    return top


def _close(table: Table, end: int) -> None:
    table.end = end
    for row in table.rows:
        for cell in row.cells:
            row.end = cell.end = cell.blocks[-1].end


def paragraph_at(content: Content, start: int, newline: int) -> Paragraph:
    runs: list[Run] = []
    for low, high, mark in content.spans(start, newline):
        if content.text[low] == OBJECT:
            runs += [Run(it, it + 1, mark.props.get("email", ""), mark) for it in range(low, high)]
        elif runs and not runs[-1].kind and (runs[-1].mark.style, runs[-1].mark.ranges) == (mark.style, mark.ranges):
            runs[-1].end = high
        else:
            runs.append(Run(low, high, "", mark))
    for run in runs:
        if not run.kind:
            run.text = from_units(content.text[run.start : run.end])
    return Paragraph(start, newline + 1, runs, content.marks[newline])


def by_style(runs: list[Run]) -> list[Run]:
    """The runs as a reader sees them: the edge of a named range divides nothing."""
    joined: list[Run] = []
    for run in runs:
        if joined and not (run.kind or joined[-1].kind) and joined[-1].mark.style == run.mark.style:
            joined[-1] = Run(joined[-1].start, run.end, joined[-1].text + run.text, run.mark)
        else:
            joined.append(run)
    return joined


def walk(blocks: list[Block]) -> Iterator[Block]:
    """With those in tables."""
    for block in blocks:
        yield block
        if isinstance(block, Table):
            for row in block.rows:
                for cell in row.cells:
                    yield from walk(cell.blocks)


def paragraphs_in(blocks: list[Block]) -> Iterator[Paragraph]:
    return (it for it in walk(blocks) if isinstance(it, Paragraph))


def objects_in(content: Content, kind: str) -> Iterator[tuple[int, Json]]:
    """The index and the props of each."""
    found = ((it.start(), content.marks[it.start()].props) for it in re.finditer(OBJECT, content.text))
    return (it for it in found if it[1]["kind"] == kind)


def covered_cells(table: Table) -> set[tuple[int, int]]:
    """The row and column of each cell that a merged one hides."""
    return {
        (top + down, left + across)
        for top, row in enumerate(table.rows)
        for left, cell in enumerate(row.cells)
        for down in range(cell.mark.props.get("rowSpan", 1))
        for across in range(cell.mark.props.get("columnSpan", 1))
        if down or across
    }
