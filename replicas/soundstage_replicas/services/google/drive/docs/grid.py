"""A table taken out of its content, so that its rows and columns can be worked on."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Self

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.drive.docs.model import (
    CELL,
    PLAIN,
    ROW,
    STRUCTURE,
    TABLE,
    TABLE_END,
    Content,
    Mark,
)

_STRUCTURE = re.compile(f"[{STRUCTURE}]")


def table_indexes(content: Content, start: int) -> tuple[list[list[int]], int]:
    """For each row of the table that starts there, its index and those of its cells; and the table's last index."""
    rows: list[list[int]] = []
    depth = 0
    for found in _STRUCTURE.finditer(content.text, start + 1):
        character = found[0]
        if depth or character == TABLE:
            depth += (character == TABLE) - (character == TABLE_END)
        elif character == CELL:
            rows[-1].append(found.start())
        elif character == ROW:
            rows.append([found.start()])
        else:
            break
    return rows, found.start()


@dataclass
class GridCell:
    mark: Mark = PLAIN
    content: Content = field(default_factory=lambda: Content.of("\n"))

    @property
    def spans(self) -> tuple[int, int]:
        """How many rows and columns it covers."""
        return self.mark.props.get("rowSpan", 1), self.mark.props.get("columnSpan", 1)

    def set_spans(self, rows: int, columns: int) -> None:
        props = {name: it for name, it in self.mark.props.items() if not name.endswith("Span")}
        props |= {name: it for name, it in (("rowSpan", rows), ("columnSpan", columns)) if it > 1}
        self.mark = replace(self.mark, props=props)


@dataclass
class Grid:
    """Each row has a cell for each column, since one that a merged cell hides is still there."""

    cells: list[list[GridCell]]
    row_marks: list[Mark]
    columns: list[Json]
    mark: Mark = PLAIN
    end_mark: Mark = PLAIN

    @classmethod
    def blank(cls, rows: int, columns: int) -> Self:
        return cls([[GridCell() for _ in range(columns)] for _ in range(rows)], [PLAIN] * rows, [{}] * columns)

    @classmethod
    def read(cls, content: Content, start: int) -> tuple[Self, int]:
        """The table that starts there, and its end."""
        (rows, end), marks = table_indexes(content, start), content.marks
        ends = [*(it[0] for it in rows[1:]), end]
        cells = [
            [GridCell(marks[low], content.cut(low + 1, high)) for low, high in pairwise([*row[1:], row_end])]
            for row, row_end in zip(rows, ends, strict=True)
        ]
        columns = list(marks[start].props["columns"])
        return cls(cells, [marks[it[0]] for it in rows], columns, marks[start], marks[end]), end + 1

    def content(self) -> Content:
        """There is none once the last row or column is gone."""
        if not (self.cells and self.columns):
            return Content()
        parts = [Content(TABLE, [replace(self.mark, props={"columns": self.columns})])]
        for mark, row in zip(self.row_marks, self.cells, strict=True):
            parts.append(Content(ROW, [mark]))
            for cell in row:
                parts += [Content(CELL, [cell.mark]), cell.content]
        return Content.joined([*parts, Content(TABLE_END, [self.end_mark])])

    def merged(self) -> Iterator[tuple[GridCell, range, range]]:
        """Each merged cell, with its rows and its columns."""
        for top, row in enumerate(self.cells):
            for left, cell in enumerate(row):
                if cell.mark.props and (spans := cell.spans) != (1, 1):
                    yield cell, range(top, top + spans[0]), range(left, left + spans[1])
