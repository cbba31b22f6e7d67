"""What the requests about an object that lies on a range have in common."""

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.google.common.messages import refuse_others
from soundstage_replicas.services.google.drive.sheets import objects, ranges
from soundstage_replicas.services.google.drive.sheets.grid import Sheet
from soundstage_replicas.services.google.drive.sheets.objects import KINDS
from soundstage_replicas.services.google.drive.sheets.shapes import TYPES, masked, stored
from soundstage_replicas.services.google.drive.sheets.views import object_view
from soundstage_replicas.services.google.drive.sheets.workbook import Workbook, grid_range


def placed(book: Workbook, spec: Json) -> tuple[Sheet, Json]:
    """Where it is, and the spec with its `range`, for which it may give a named one."""
    refuse_others(spec, spec.keys() - {"tableId"}, "A table's")
    name = spec.get("namedRangeId") if "name" not in spec else None
    where = ranges.located(
        book, objects.existing(book, "namedRange", name)["spec"]["range"] if name else spec.get("range")
    )
    return where.sheet, spec | {"range": grid_range(*where)}


def add_mark(book: Workbook, kind: str, given: Json) -> Json:
    return object_view(book, objects.add(book, kind, *placed(book, stored(KINDS[kind].type, given))))


def update_mark(book: Workbook, kind: str, given: Json, fields: str | None) -> tuple[Row, Row]:
    """It gives the record as it was, and as it is."""
    of_type, id_field = KINDS[kind].type, KINDS[kind].id
    paths, record = TYPES.mask(of_type, fields), objects.existing(book, kind, given.get(id_field))
    sheet, spec = placed(book, masked(of_type, record["spec"], given, paths) | {id_field: given[id_field]})
    return record, book.db.update(record, sheet_key=sheet.key, spec=spec)


def delete_mark(kind: str, field: str, book: Workbook, body: Json) -> None:
    book.db.delete(objects.existing(book, kind, body.get(field)))
