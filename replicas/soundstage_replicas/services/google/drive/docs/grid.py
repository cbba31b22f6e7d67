"""A table taken out of its content, so that its rows and columns can be worked on."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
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
        mark = content.marks[start]
        grid, depth, cell_start = cls([], [], list(mark.props["columns"]), mark), 0, None
        for found in _STRUCTURE.finditer(content.text, start + 1):
            index, character = found.start(), found[0]
            if depth or character == TABLE:
                depth += (character == TABLE) - (character == TABLE_END)
                continue
            if cell_start is not None:
                grid.cells[-1].append(GridCell(content.marks[cell_start], content.cut(cell_start + 1, index)))
            cell_start = index if character == CELL else None
            if character == ROW:
                grid.cells.append([])
                grid.row_marks.append(content.marks[index])
            elif character == TABLE_END:
                break
        grid.end_mark = content.marks[index]
        return grid, index + 1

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
