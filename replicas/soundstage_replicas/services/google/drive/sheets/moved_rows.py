"""Telling that a write puts rows back in other places, as a client's own sort or insertion does.

The rows then keep their identity, so that the diff shows what a person would say has changed. What the sheet holds
afterwards is the same either way.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping

from soundstage_replicas.services.google.drive.sheets.areas import END, Area, Position
from soundstage_replicas.services.google.drive.sheets.grid import Cell, Sheet
from soundstage_replicas.services.google.drive.sheets.reshaping import note_order, reorder
from soundstage_replicas.services.google.drive.sheets.styles import Styles

Line = dict[int, Cell]  # a row's cells, by column
Cells = Mapping[Position, Cell | None]

MAX_CLEARED_ROWS = 5000  # that are remembered


def clear_cells(sheet: Sheet, area: Area) -> None:
    """Clients often clear a table before they write it back, so its rows are kept in mind until then."""
    cells = sheet.cells(area)
    sheet.enter(dict.fromkeys(sorted(cells)))
    if 1 < len(lines := _lines(cells)) <= MAX_CLEARED_ROWS:
        _take_cleared(sheet)
        for row, line in lines.items():
            kept = [[column, it.value, it.formula] for column, it in line.items()]
            sheet.db.insert("cleared_rows", sheet_key=sheet.key, row_key=sheet.rows.key(row), cells=kept)


def _take_cleared(sheet: Sheet) -> dict[int, Line]:
    found = {}
    for record in sheet.db.find("cleared_rows", sheet_key=sheet.key):
        sheet.db.delete(record)
        if (row := sheet.rows.position(record["row_key"])) is not None:
            found[row] = {column: Cell(value, formula) for column, value, formula in record["cells"]}
    return found


def follow_rows(sheet: Sheet, area: Area, given: Cells) -> Cells:
    """Move the rows that the `given` cells would repeat elsewhere, and return all that must then be entered."""
    if not area.height > 1 < area.width:
        return given
    cleared = {row: it for row, it in _take_cleared(sheet).items() if row >= area.top}
    rows = Area(area.top, 0, max([area.bottom, *(it + 1 for it in cleared)]), END)
    cells = sheet.cells(rows)
    if not (cells or cleared) or any(it.is_spilled for it in cells.values()):
        return given
    wanted = {position: it for position, it in {**cells, **given}.items() if it}
    old, new = _lines(cells), _lines(wanted)
    old |= {row: dict(sorted((line | old.get(row, {})).items())) for row, line in cleared.items()}
    if not (sources := _sources(old, new, range(rows.top, rows.bottom))):
        return given
    styles = Styles(sheet, rows)
    targets = {source: row for row, source in sources.items()}
    with sheet.db.automatic():  # so that a cleared formula follows its row, as one that stayed does
        formulas = {(row, column): it for row in cleared for column, it in old[row].items() if it.formula}
        sheet.enter({at: it for at, it in formulas.items() if at not in cells and (targets[at[0]], at[1]) in wanted})
    styled = styles.own(rows)
    old_styles = {it: styles.at(it) for it in [*styled, *((targets[row], column) for row, column in styled)]}
    reorder(sheet, rows, [sources[it] for it in sorted(sources)])
    with sheet.db.automatic():
        Styles(sheet, rows).put(old_styles)  # to write values moves no format
    kept = [sources[row] for row in sorted(new) if sources[row] in old]
    if kept != sorted(kept):
        note_order(sheet, "rows written in another order")
    return dict(sorted(({(targets[row], column): None for row, column in cells} | wanted).items()))


def _lines(cells: Mapping[Position, Cell]) -> dict[int, Line]:
    lines: dict[int, Line] = defaultdict(dict)
    for (row, column), cell in sorted(cells.items()):
        lines[row][column] = cell
    return dict(lines)


def _whole(line: Line) -> Hashable:
    """A formula's text depends on its row."""
    return tuple((column, None if it.formula else it.value) for column, it in line.items())


def _sources(old: dict[int, Line], new: dict[int, Line], rows: range) -> dict[int, int]:
    """For each row, the one whose place it takes. It is empty if none has moved."""
    sources = {it: it for it in rows if _whole(old.get(it, {})) == _whole(new.get(it, {}))}
    in_place = len(sources)

    def pair(key: Callable[[Line], Hashable]) -> None:
        """Those that are left and have the same key, unless it is empty."""
        waiting: dict[Hashable, list[int]] = defaultdict(list)
        for row in sorted(set(rows) - set(sources.values()), reverse=True):
            waiting[key(old.get(row, {}))].append(row)
        for row in (it for it in rows if it not in sources):
            if (found := key(new.get(row, {}))) and waiting[found]:
                sources[row] = waiting[found].pop()

    pair(lambda line: sum(not it.formula for it in line.values()) > 1 and _whole(line))
    if len(sources) == in_place:
        return {}
    pair(lambda line: _whole(dict(list(line.items())[:1])))  # edited as well as moved
    free = sorted(set(rows) - set(sources.values()), key=lambda it: (it in old, it))
    left = sorted((it for it in rows if it not in sources), key=lambda it: (it not in new, it))
    return sources | dict(zip(left, free, strict=True))
