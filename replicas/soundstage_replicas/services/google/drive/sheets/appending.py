"""Finding the table that an append adds to."""

from collections.abc import Collection

from soundstage_replicas.services.google.drive.sheets.areas import Area, Position
from soundstage_replicas.services.google.drive.sheets.ranges import Range


def table_in(where: Range) -> Area | None:
    """It grows from the range's last filled cell through filled neighbours, past the range too."""
    filled = where.sheet.cells().keys()
    if not (last := max(filter(where.area.has, filled), default=None)):
        return None
    table, before = Area.at(*last), None
    while table != before:
        before = table
        where.sheet.work.read((table.height + table.width) // 10)
        for side in Area._fields:
            while _touches(table, side, filled):
                table = table._replace(**{side: getattr(table, side) + (-1 if side in ("top", "left") else 1)})
    return table


def _touches(table: Area, side: str, filled: Collection[Position]) -> bool:
    beyond = {
        "top": table._replace(top=table.top - 1, bottom=table.top),
        "left": table._replace(left=table.left - 1, right=table.left),
        "bottom": table._replace(top=table.bottom, bottom=table.bottom + 1),
        "right": table._replace(left=table.right, right=table.right + 1),
    }
    return any(it in filled for it in beyond[side].positions())
