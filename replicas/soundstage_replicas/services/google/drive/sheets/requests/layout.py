"""Requests about how a sheet is laid out: merges, sizes and groups."""

from collections import Counter
from collections.abc import Callable
from itertools import groupby

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.common.errors import invalid_argument
from soundstage_replicas.services.google.common.messages import refuse_others, updated
from soundstage_replicas.services.google.drive.sheets import dimensions, objects, ranges, views
from soundstage_replicas.services.google.drive.sheets.areas import COLUMNS, ROWS, area_of
from soundstage_replicas.services.google.drive.sheets.entering import settle
from soundstage_replicas.services.google.drive.sheets.ranges import Band, Range
from soundstage_replicas.services.google.drive.sheets.requests.registry import editable, needed, request
from soundstage_replicas.services.google.drive.sheets.shapes import TYPES
from soundstage_replicas.services.google.drive.sheets.workbook import Workbook, grid_range

MAX_GROUP_DEPTH = 8

_GROUPS = {ROWS: "rowGroup", COLUMNS: "columnGroup"}
# An estimate, since Google measures the text as it is drawn. A capital's width is from a recorded reply.
_PIXELS = dict.fromkeys("ijl.,:;'|!ftI ", 3.4) | dict.fromkeys("mwMW@%", 11.2)
_CAPITAL, _OTHER, _PADDING, _LINE = 8.4815, 7.0, 6, 16


@request("mergeCells")
def merge_cells(book: Workbook, body: Json) -> None:
    """Each merged cell keeps only its first value."""
    where = editable(book, body.get("range"))
    (sheet, area), dimension = where, {"MERGE_ROWS": ROWS, "MERGE_COLUMNS": COLUMNS}.get(body.get("mergeType", ""))
    for noun, frozen in ((ROWS, sheet.record["frozen_rows"]), (COLUMNS, sheet.record["frozen_columns"])):
        if noun != dimension and area.span(noun)[0] < frozen < area.span(noun)[1]:
            raise invalid_argument(f"You can't merge frozen and non-frozen {noun.lower()}.")
    _unmerge(book, where)
    parts = (area.with_span(dimension, it, it + 1) for it in range(*area.span(dimension))) if dimension else [area]
    for part in parts if area.size > (len(range(*area.span(dimension))) if dimension else 1) else ():
        cells = sheet.cells(part)
        sheet.enter(dict.fromkeys(sorted(cells)) | ({(part.top, part.left): cells[min(cells)]} if cells else {}))
        objects.add(book, "merge", sheet, grid_range(sheet, part))


@request("unmergeCells")
def unmerge_cells(book: Workbook, body: Json) -> None:
    _unmerge(book, editable(book, body.get("range")))


def _unmerge(book: Workbook, where: Range) -> None:
    for record in (it for it in book.objects("merge", where.sheet) if where.area.overlaps(area_of(it["spec"]))):
        if not where.area.covers(area_of(record["spec"])):
            raise invalid_argument("You must select all cells in a merged range to merge or unmerge them.")
        book.db.delete(record)


@request("updateDimensionProperties")
def update_dimension_properties(book: Workbook, body: Json) -> None:
    refuse_others(body, ("range", "properties", "fields"), "updateDimensionProperties")
    given, paths = body.get("properties", {}), TYPES.mask("DimensionProperties", body.get("fields"))
    if given.get("pixelSize", 0) < 0:
        raise invalid_argument("pixelSize must be >= 0")
    paths = [it for it in paths if it[0] in ("pixelSize", "hiddenByUser")]  # the others are read-only
    _change(book, ranges.band(book, body.get("range")), lambda position, own: updated(own, given, paths))


@request("autoResizeDimensions")
def auto_resize_dimensions(book: Workbook, body: Json) -> None:
    refuse_others(body, ("dimensions",), "autoResizeDimensions")
    band, sizes = ranges.band(book, body.get("dimensions")), dict[int, int]()
    settle(book)
    for (row, column), text in views.shown_texts(book, Range(band.sheet, band.area)).items():
        lines = text.split("\n")
        position, size = (row, 5 + _LINE * len(lines)) if band.dimension == ROWS else (column, max(map(_width, lines)))
        sizes[position] = max(size, sizes.get(position, 0))
    _change(book, band, lambda position, own: own | {"pixelSize": sizes.get(position)})


def _width(line: str) -> int:
    return _PADDING + round(sum(_PIXELS.get(it, _CAPITAL if it.isupper() else _OTHER) for it in line))


def _change(book: Workbook, band: Band, change: Callable[[int, Json], Json]) -> None:
    book.work.read(5 * (band.end - band.start))
    own, usual = dimensions.read(book, *band[:2]), ("pixelSize", dimensions.DEFAULT_PIXELS[band.dimension])
    for position in range(band.start, band.end):
        own[position] = dict(it for it in change(position, own.get(position, {})).items() if it[1] and it != usual)
    dimensions.write(book, band.sheet, band.dimension, own)


@request("addDimensionGroup")
def add_dimension_group(book: Workbook, body: Json) -> Json:
    band = ranges.band(book, body.get("range"))
    reply, settings = _regroup(book, band, 1), band.sheet.record["settings"]
    # A group that starts the sheet has no room for its toggle before it.
    grid = settings.get("gridProperties", {}) | ({} if band.start else {f"{_GROUPS[band.dimension]}ControlAfter": True})
    with book.db.automatic():
        band.sheet.update(settings=settings | ({"gridProperties": grid} if grid else {}))
    return reply


@request("deleteDimensionGroup")
def delete_dimension_group(book: Workbook, body: Json) -> Json:
    return _regroup(book, ranges.band(book, body.get("range")), -1)


@request("updateDimensionGroup")
def update_dimension_group(book: Workbook, body: Json) -> None:
    given, paths = needed(body, "dimensionGroup"), TYPES.mask("DimensionGroup", body.get("fields"))
    band, is_collapsed = ranges.band(book, given.get("range")), bool(given.get("collapsed"))
    groups = book.objects(_GROUPS[band.dimension], band.sheet)
    record = next(
        (it for it in groups if (it["spec"]["range"], it["spec"]["depth"]) == (band.spec, given.get("depth"))), None
    )
    if record is None:
        raise invalid_argument("There is no group at that depth that spans exactly that range.")
    if ("collapsed",) in paths:
        book.db.update(record, spec=record["spec"] | {"collapsed": is_collapsed})
        _change(book, band, lambda position, own: own | {"hiddenByUser": is_collapsed})


def _regroup(book: Workbook, band: Band, by: int) -> Json:
    """Groups follow from how deep each row or column is."""
    kind = _GROUPS[band.dimension]
    old = {
        (it["spec"]["range"]["startIndex"], it["spec"]["range"]["endIndex"], it["spec"]["depth"]): it
        for it in book.objects(kind, band.sheet)
    }
    book.work.read(band.end - band.start + sum(end - start for start, end, _ in old))
    depths = Counter(position for start, end, _ in old for position in range(start, end))
    depths.update(dict.fromkeys(range(band.start, band.end), by))
    if max(depths.values(), default=0) > MAX_GROUP_DEPTH:
        raise invalid_argument(f"Cannot create groups more than {MAX_GROUP_DEPTH} levels deep.")
    if min(depths.values(), default=0) < 0:
        raise invalid_argument("Cannot remove a group where there is none.")
    new = sorted(_groups_in(depths), key=lambda it: (it[0], it[2]))
    for key in (it for it in old if it not in new):
        book.db.delete(old[key])
    records = [
        old.get(it) or objects.add(book, kind, band.sheet, {"range": Band(*band[:2], *it[:2]).spec, "depth": it[2]})
        for it in new
    ]
    return {"dimensionGroups": [views.object_view(book, it) for it in records]} if records else {}


def _groups_in(depths: Counter[int]) -> list[tuple[int, int, int]]:
    found = []
    for depth in range(1, MAX_GROUP_DEPTH + 1):
        inside = enumerate(sorted(position for position, it in depths.items() if it >= depth))
        for _, run in groupby(inside, lambda it: it[1] - it[0]):
            positions = [position for _, position in run]
            found.append((positions[0], positions[-1] + 1, depth))
    return found
