"""The table of requests, and what their handlers share."""

from collections.abc import Callable

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.common.errors import invalid_argument
from soundstage_replicas.services.google.drive.sheets import ranges
from soundstage_replicas.services.google.drive.sheets.objects import check_editable
from soundstage_replicas.services.google.drive.sheets.ranges import Range
from soundstage_replicas.services.google.drive.sheets.workbook import Workbook

Handler = Callable[[Workbook, Json], Json | None]  # given the request's fields, it gives those of its reply

HANDLERS: dict[str, Handler] = {}


def request(kind: str) -> Callable[[Handler], Handler]:
    return lambda handler: HANDLERS.setdefault(kind, handler)


def needed(body: Json, name: str) -> Json:
    if name not in body:
        raise invalid_argument(f"{name} is required")
    return dict(body[name])


def editable(book: Workbook, grid_range: Json | None) -> Range:
    """Cut to the grid."""
    where = ranges.located(book, grid_range)
    check_editable(book, *where)
    return where._replace(area=where.clipped)
