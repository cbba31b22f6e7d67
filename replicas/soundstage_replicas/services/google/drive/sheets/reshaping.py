"""Inserting, deleting, moving and reordering rows and columns. Their cells stay the same cells."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial

from soundstage_replicas.services.google.drive.sheets import dimensions
from soundstage_replicas.services.google.drive.sheets.areas import END, ROWS, Area
from soundstage_replicas.services.google.drive.sheets.following import follow
from soundstage_replicas.services.google.drive.sheets.formulas.references import shifted
from soundstage_replicas.services.google.drive.sheets.grid import Cell, Sheet
from soundstage_replicas.services.google.drive.sheets.objects import check_editable
from soundstage_replicas.services.google.drive.sheets.ranges import Band, Range
from soundstage_replicas.services.google.drive.sheets.styles import Styles
from soundstage_replicas.services.google.drive.sheets.workbook import Workbook

Span = tuple[int, int]
SpanMove = Callable[[Span], Span | None]


def after_insertion(start: int, end: int, span: Span) -> Span:
    """Where a span is once those from `start` to `end` are new."""
    if span == (0, END):
        return span
    return span[0] + (end - start) * (span[0] >= start), span[1] + (end - start) * (start < span[1] != END)


def after_deletion(start: int, end: int, span: Span) -> Span | None:
    low, high = (it if it <= start or it == END else max(start, it - (end - start)) for it in span)
    return (low, high) if low < high else None


def insert(book: Workbook, band: Band, like: int | None = None) -> None:
    """The new ones take the formats of the one that is then at `like`."""
    sheet, dimension, start, end = band
    size = sheet.area.with_span(dimension, 0, len(sheet.axis(dimension)) + end - start)
    book.check_grid(sheet, size.height, size.width)
    check_editable(book, sheet, Area().with_span(dimension, start, start + 1))
    sheet.set_axis(dimension, sheet.axis(dimension).inserted(start, end - start))
    _follow(book, band, partial(after_insertion, start, end))
    if like is None:
        return
    with book.db.automatic():
        styles = Styles(sheet, Area().with_span(dimension, like, like + 1))
        (styles.copy_row if dimension == ROWS else styles.copy_column)(like, range(start, end))
        sizes = dimensions.read(book, sheet, dimension)
        if pixels := sizes.get(like, {}).get("pixelSize"):
            book.work.read(end - start)
            dimensions.write(book, sheet, dimension, sizes | {it: {"pixelSize": pixels} for it in range(start, end)})


def delete(book: Workbook, band: Band) -> None:
    sheet, dimension, start, end = band
    check_editable(book, sheet, band.area)
    cells = sheet.cells(band.area)
    sheet.enter(dict.fromkeys(sorted(cells)))
    for position in sorted(position for position, it in cells.items() if it.is_spilled):
        sheet.store_result(position, None)
    with book.db.automatic():
        styles = Styles(sheet, band.area)
        styles.remove_rows() if dimension == ROWS else styles.remove_columns(start, end)
    sheet.set_axis(dimension, sheet.axis(dimension).deleted(start, end))
    _follow(book, band, partial(after_deletion, start, end))


def move(book: Workbook, band: Band, before: int) -> None:
    """`before` is a position from before the move."""
    sheet, dimension, start, end = band
    to = before if before < start else before - (end - start)
    check_editable(book, sheet, Area().with_span(dimension, min(start, before), max(end, before)))

    def after_move(span: Span) -> Span | None:
        if start <= span[0] and span[1] <= end:
            return span[0] + to - start, span[1] + to - start
        if span[0] <= min(start, before) and max(end, before) <= span[1]:
            return span
        rest = after_deletion(start, end, span)
        return rest and after_insertion(to, to + end - start, rest)

    sheet.set_axis(dimension, sheet.axis(dimension).moved(start, end, to))
    note_order(sheet, f"{dimension.lower()} {band.area.a1} moved")
    _follow(book, band, after_move)


def _follow(book: Workbook, band: Band, span_move: SpanMove) -> None:
    sheet, dimension = band[:2]

    def area_move(area: Area) -> Range | None:
        span = span_move(area.span(dimension))
        return span and Range(sheet, area.with_span(dimension, *span))

    follow(book, sheet, area_move)
    with book.db.automatic():
        old = dimensions.read(book, sheet, dimension)
        new = {span[0]: it for position, it in old.items() if (span := span_move((position, position + 1)))}
        dimensions.write(book, sheet, dimension, new)
        frozen = f"frozen_{dimension.lower()}"
        if count := sheet.record[frozen]:
            span = span_move((0, count))
            sheet.update(**{frozen: span[1] - span[0] if span else 0})


def note_order(sheet: Sheet, how: str) -> None:
    """It must differ from the last, or a diff would not show it."""
    sheet.update(order=f"{how}, again" if sheet.record["order"] == how else how)


def reorder(sheet: Sheet, area: Area, sources: list[int]) -> None:
    """Give the area's rows the contents and formats of the rows at `sources`, as a sort does.

    Whole rows move, and what is beside the area is then put back. That is the caller's doing if it touches the area,
    since it has then torn the rows of a table apart.
    """
    rows, targets = Area(area.top, 0, area.bottom, END), {it: area.top + at for at, it in enumerate(sources)}
    cells, styles = sheet.cells(rows), Styles(sheet, rows)
    sheet.work.write(4 * sum(bool(it.formula) for it in cells.values()))  # each is parsed and written anew
    beside = {position: it for position, it in cells.items() if not area.has(position)}
    styled = [it for it in styles.own(rows) if not area.has(it)]
    old_styles = {it: styles.at(it) for it in [*styled, *((targets[row], column) for row, column in styled)]}
    sheet.set_axis(ROWS, sheet.rows.reordered(area.top, sources))
    with sheet.db.automatic():
        styles.put(old_styles)
        sheet.enter(
            {
                (targets[row], column): Cell(formula=shifted(it.formula, targets[row] - row, 0))
                for (row, column), it in sorted(cells.items())
                if it.formula and area.has((row, column))
            }
        )
    is_torn = any(column in (area.left - 1, area.right) for _, column in beside)
    with nullcontext() if is_torn else sheet.db.automatic():
        sheet.enter(dict(sorted(({(targets[row], column): None for row, column in beside} | beside).items())))
