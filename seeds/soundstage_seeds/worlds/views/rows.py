"""What the views share."""

from collections import defaultdict
from datetime import UTC, datetime

Row = dict[str, object]


class Tables(defaultdict[str, list[Row]]):
    def __init__(self) -> None:
        super().__init__(list)

    def add(self, table: str, /, **columns: object) -> None:
        """A column that is None is left out."""
        given = {name: it for name, it in columns.items() if it is not None}
        self[table].append({name: stamp(it) if isinstance(it, datetime) else it for name, it in given.items()})

    def sort(self, table: str, column: str) -> None:
        self[table].sort(key=lambda row: str(row[column]))


def stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")
