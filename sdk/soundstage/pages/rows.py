"""Rows and their changes, without the columns that say nothing."""

from dataclasses import dataclass
from typing import NamedTuple

from soundstage.pages.shortening import cut
from soundstage_replicas.grading.conditions import show
from soundstage_replicas.store.diff import Change, DiffType
from soundstage_replicas.wire.http import Json

MARKS = {"added": "+", "changed": "~", "removed": "-"}
_EMPTY: tuple[object, ...] = (None, "", [], {})
_LEAD = 20  # characters kept ahead of the first difference between two long values


class Column(NamedTuple):
    name: str
    value: str
    old: str | None = None

    def __str__(self) -> str:
        return f"{self.name}: {self.value}" if self.old is None else f"{self.name}: {self.old} -> {self.value}"


@dataclass
class RowDiff:
    diff_type: DiffType
    title: str
    steps: list[int]
    automatic: bool
    collateral: bool
    columns: list[Column]


def row_title(service: str, table: str, key: Json) -> str:
    return f"{service}.{table} {' '.join(map(str, key.values()))}"


def row_diff(change: Change, limit: int | None, *, collateral: bool) -> RowDiff:
    shown = [it for it in columns(change.before, change.after, limit) if it.name not in change.key]
    title = row_title(change.service, change.table, change.key)
    return RowDiff(change.diff_type, title, change.steps, change.automatic, collateral, shown)


def columns(before: Json | None, after: Json | None, limit: int | None) -> list[Column]:
    """The columns that differ or, given one image only, those that are filled."""
    if before and after:
        return [_edit(name, before[name], value, limit) for name, value in after.items() if before[name] != value]
    return [Column(name, show(value, limit)) for name, value in (after or before or {}).items() if value not in _EMPTY]


def _edit(name: str, before: object, after: object, limit: int | None) -> Column:
    """Two long values are cut so that the place where they part stays in view."""
    old, new = show(before, None), show(after, None)
    if limit is None:
        return Column(name, new, old)
    same = next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), 0)
    if same > limit - _LEAD and max(len(old), len(new)) > limit:
        old, new = f"…{old[same - _LEAD :]}", f"…{new[same - _LEAD :]}"
    return Column(name, cut(new, limit), cut(old, limit))
