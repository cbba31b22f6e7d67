"""Tables: their rows and columns, their merged cells and their styles."""

from collections.abc import Iterator, Sequence, Sized
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import product

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.common.errors import invalid_argument
from soundstage_replicas.services.google.common.field_masks import FieldPath
from soundstage_replicas.services.google.common.messages import updated
from soundstage_replicas.services.google.drive.docs import defaults
from soundstage_replicas.services.google.drive.docs.grid import Grid, GridCell, table_indexes
from soundstage_replicas.services.google.drive.docs.model import TABLE, Content, Mark, check_table
from soundstage_replicas.services.google.drive.docs.requests.editing import Editing, Handler, Point
from soundstage_replicas.services.google.drive.docs.requests.styles import read_update, without_defaults
from soundstage_replicas.services.google.drive.docs.requests.text import insert

ROWS, COLUMNS = 0, 1  # the axes

_MIN_COLUMN_POINTS = 5
# In the order in which they are set, each with the way to the neighbour that shares it, and its name there.
_BORDERS = {
    "borderRight": (0, 1, "borderLeft"),
    "borderLeft": (0, -1, "borderRight"),
    "borderBottom": (1, 0, "borderTop"),
    "borderTop": (-1, 0, "borderBottom"),
}

Area = tuple[range, range]


def insert_table(editing: Editing, request: Json) -> None:
    _, segment, index = editing.insertion_point(request)
    rows, columns = request.get("rows", 0), request.get("columns", 0)
    if rows < 1 or columns < 1:
        raise invalid_argument("The number of rows and columns must be greater than 0.")
    if segment.place == "footnote":
        raise invalid_argument("Tables cannot be inserted inside a footnote.")
    check_table(rows, columns, segment.table_depth(index) + 1)
    insert(segment, index, "\n")
    table, ranges = Grid.blank(rows, columns).content(), segment.marks[index].ranges
    if ranges:
        table.remark(0, len(table), lambda it: replace(it, ranges=ranges))
    segment.splice(index + 1, index + 1, table)


def _table_start(editing: Editing, holder: Json) -> Point:
    point = editing.point(holder.get("tableStartLocation", {}))
    if point.segment.text[point.at] != TABLE:
        raise invalid_argument("The provided table start location is invalid.")
    return point


@contextmanager
def _table_at(editing: Editing, holder: Json) -> Iterator[Grid]:
    """The table at the holder's `tableStartLocation`, which is put back afterwards."""
    _, segment, start = _table_start(editing, holder)
    grid, end = Grid.read(segment, start)
    yield grid
    check_table(len(grid.cells), len(grid.columns))
    segment.splice(start, end, grid.content())


def _area(cells: Sequence[Sized], location: Json, rows: int = 1, columns: int = 1) -> Area:
    top, left = location.get("rowIndex", 0), location.get("columnIndex", 0)
    if rows < 1 or columns < 1:
        raise invalid_argument("The row span and the column span must be greater than 0.")
    _check_indexes([top, top + rows - 1], len(cells), "row")
    _check_indexes([left, left + columns - 1], len(cells[0]), "column")
    return range(top, top + rows), range(left, left + columns)


def _check_indexes(indexes: list[int], count: int, noun: str) -> None:
    for index in (it for it in indexes if not 0 <= it < count):
        raise invalid_argument(f"The {noun} index {index} is outside the table, whose number of {noun}s is {count}.")


def _area_of_range(cells: Sequence[Sized], given: Json) -> Area:
    return _area(cells, given.get("tableCellLocation", {}), given.get("rowSpan", 0), given.get("columnSpan", 0))


def _overlapping(grid: Grid, area: Area) -> list[tuple[GridCell, Area]]:
    return [
        (cell, (rows, columns))
        for cell, rows, columns in grid.merged()
        if all(a.start < b.stop and b.start < a.stop for a, b in zip((rows, columns), area, strict=True))
    ]


def _lines_of_cell(grid: Grid, location: Json, axis: int) -> range:
    """The rows or columns that it spans."""
    area = _area(grid.cells, location)
    return next((it for _, it in _overlapping(grid, area)), area)[axis]


def _resize(cell: GridCell, axis: int, change: int) -> None:
    rows, columns = cell.spans
    cell.set_spans(rows + change * (axis == ROWS), columns + change * (axis == COLUMNS))


def _blank_like(cell: GridCell) -> GridCell:
    last = cell.content.marks[-1]
    props = {name: it for name, it in last.props.items() if name != "bullet"}
    blank = GridCell(cell.mark, Content.of("\n", Mark(last.style, props, cell.mark.ranges)))
    blank.set_spans(1, 1)
    return blank


def _insert_line(axis: int, editing: Editing, request: Json) -> None:
    location, is_after = request.get("tableCellLocation", {}), request.get("insertBelow") or request.get("insertRight")
    with _table_at(editing, location) as grid:
        lines = _lines_of_cell(grid, location, axis)
        model, index = (lines[-1], lines.stop) if is_after else (lines.start, lines.start)
        for cell, *area in list(grid.merged()):
            _resize(cell, axis, area[axis].start < index < area[axis].stop)
        if axis == ROWS:
            mark = grid.row_marks[model]
            is_pinned = index < len(grid.cells) and grid.row_marks[index].props.get("tableHeader")
            grid.row_marks.insert(index, mark if is_pinned else _pinned(mark, False))
            grid.cells.insert(index, [_blank_like(it) for it in grid.cells[model]])
        else:
            grid.columns.insert(index, grid.columns[model])
            for row in grid.cells:
                row.insert(index, _blank_like(row[model]))


def _delete_lines(axis: int, editing: Editing, request: Json) -> None:
    location = request.get("tableCellLocation", {})
    with _table_at(editing, location) as grid:
        lines = _lines_of_cell(grid, location, axis)
        for cell, *area in list(grid.merged()):
            lost = len(set(area[axis]).intersection(lines))
            _resize(cell, axis, -lost)
            if area[axis].start in lines and lost < len(area[axis]):  # what is left of it keeps its content
                top, left = (lines.stop, area[COLUMNS].start) if axis == ROWS else (area[ROWS].start, lines.stop)
                grid.cells[top][left] = cell
        gone = slice(lines.start, lines.stop)
        if axis == ROWS:
            del grid.cells[gone], grid.row_marks[gone]
        else:
            del grid.columns[gone]
            for row in grid.cells:
                del row[gone]


def merge_table_cells(editing: Editing, request: Json) -> None:
    given = request.get("tableRange", {})
    with _table_at(editing, given.get("tableCellLocation", {})) as grid:
        area = _area_of_range(grid.cells, given)
        for _, other in _overlapping(grid, area):
            if any(a.start < b.start or a.stop > b.stop for a, b in zip(other, area, strict=True)):
                raise invalid_argument("The table range must be rectangular.")
        head, *others = cells = [grid.cells[top][left] for top, left in product(*area)]
        head.content = Content.joined(it.content for it in cells if len(it.content) > 1) or head.content
        head.set_spans(*map(len, area))
        for cell in others:
            cell.content = _blank_like(cell).content
            cell.set_spans(1, 1)


def unmerge_table_cells(editing: Editing, request: Json) -> None:
    given = request.get("tableRange", {})
    with _table_at(editing, given.get("tableCellLocation", {})) as grid:
        for cell, _ in _overlapping(grid, _area_of_range(grid.cells, given)):
            cell.set_spans(1, 1)


def pin_table_header_rows(editing: Editing, request: Json) -> None:
    with _table_at(editing, request) as grid:
        count = request.get("pinnedHeaderRowsCount", 0)
        if not 0 <= count <= len(grid.cells):
            raise invalid_argument("The number of pinned rows must be between 0 and the number of rows.")
        grid.row_marks = [_pinned(mark, index < count) for index, mark in enumerate(grid.row_marks)]


def _pinned(mark: Mark, is_pinned: bool) -> Mark:
    return replace(mark, props=without_defaults(mark.props | {"tableHeader": is_pinned}, {}))


def update_table_cell_style(editing: Editing, request: Json) -> None:
    new, paths = read_update(request, "TableCellStyle", ("rowSpan", "columnSpan"))
    given = request.get("tableRange")
    # A batch may style each cell in turn, so the table stays where it is.
    _, segment, start = _table_start(editing, given.get("tableCellLocation", {}) if given else request)
    cells, marks = [it[1:] for it in table_indexes(segment, start)[0]], segment.marks
    height, width = len(cells), len(cells[0])
    area = _area_of_range(cells, given) if given else (range(height), range(width))

    def restyle(index: int, style: Json, paths: list[FieldPath]) -> None:
        props = without_defaults(updated(marks[index].props, style, paths), defaults.CELL_STYLE)
        marks[index] = replace(marks[index], props=props)

    for top, left in product(*area):
        restyle(cells[top][left], new, paths)
    for name, (down, across, opposite) in _BORDERS.items():
        for top, left in product(*area) if any(it[0] == name for it in paths) else ():
            if 0 <= top + down < height and 0 <= left + across < width:
                restyle(
                    cells[top + down][left + across], {opposite: marks[cells[top][left]].props.get(name)}, [(opposite,)]
                )


def update_table_row_style(editing: Editing, request: Json) -> None:
    new, paths = read_update(request, "TableRowStyle", ("tableHeader",))
    with _table_at(editing, request) as grid:
        _check_indexes(indexes := request.get("rowIndices") or list(range(len(grid.cells))), len(grid.cells), "row")
        for index in set(indexes):
            props = without_defaults(updated(grid.row_marks[index].props, new, paths), defaults.ROW_STYLE)
            grid.row_marks[index] = replace(grid.row_marks[index], props=props)


def update_table_column_properties(editing: Editing, request: Json) -> None:
    new, paths = read_update(request, "TableColumnProperties")
    if "width" in new and new["width"].get("magnitude", 0) < _MIN_COLUMN_POINTS:
        raise invalid_argument(f"The width of a column must be at least {_MIN_COLUMN_POINTS} points.")
    with _table_at(editing, request) as grid:
        count = len(grid.columns)
        _check_indexes(indexes := request.get("columnIndices") or list(range(count)), count, "column")
        for index in set(indexes):
            grid.columns[index] = without_defaults(updated(grid.columns[index], new, paths), defaults.COLUMN_STYLE)


HANDLERS: dict[str, Handler] = {
    "insertTable": insert_table,
    "insertTableRow": partial(_insert_line, ROWS),
    "insertTableColumn": partial(_insert_line, COLUMNS),
    "deleteTableRow": partial(_delete_lines, ROWS),
    "deleteTableColumn": partial(_delete_lines, COLUMNS),
    "mergeTableCells": merge_table_cells,
    "unmergeTableCells": unmerge_table_cells,
    "pinTableHeaderRows": pin_table_header_rows,
    "updateTableCellStyle": update_table_cell_style,
    "updateTableRowStyle": update_table_row_style,
    "updateTableColumnProperties": update_table_column_properties,
}
