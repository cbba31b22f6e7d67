"""A row as a predicate reads it: with its derived columns, and the text of its files."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

from soundstage_replicas.grading.facts import normalise
from soundstage_replicas.grading.world import END, Placed, RowsAt, World
from soundstage_replicas.store.diff import Change
from soundstage_replicas.store.schema import Schema
from soundstage_replicas.wire.http import Json


class StoredFile(str):
    """The hash, which can also give the text."""

    _world: World

    @classmethod
    def of(cls, digest: str, world: World) -> Self:
        stored = cls(digest)
        stored._world = world
        return stored

    @property
    def text(self) -> str:
        return self._world.file_text(str(self))


class SeenRow(dict[str, Any]):
    """It holds the stored values. Only `get`, which predicates use, reads the others."""

    def __init__(self, placed: Placed, closed_world: bool) -> None:
        super().__init__(placed.row)
        self._placed = placed
        self._closed_world = closed_world
        self._derived: Json = {}

    def get(self, column: str, default: Any = None, /) -> Any:
        rows, table, row = self._placed
        derived = self._placed.semantics.derived.get(column)
        if derived and (self._closed_world or derived.is_in_diff or column not in row):
            if column not in self._derived:
                value = derived.read(rows, row)
                self._derived[column] = normalise(value or "") if column == "visible_text" else value
            return self._derived[column]
        value = row.get(column, default)
        is_file = value and column in row and rows.schema.tables[table].columns[column].type == "CONTENT_TEXT"
        return StoredFile.of(value, rows.world) if is_file else value

    def with_derived(self, columns: set[str]) -> Json:
        """What a reference to it reads."""
        return {column: self.get(column) for column in columns - self.keys()} | self


def as_seen(change: Change, world: World, closed_world: bool) -> Change:
    def seen(row: Json | None, step: int) -> Json | None:
        return row and SeenRow(world.at(change.service, change.table, row, step), closed_world)

    start = change.steps[0]
    before, after = seen(change.before, _step_before(change, world)), seen(change.after, END)
    return replace(change, before=before, first=before or seen(change.first, start), after=after)


def needs_describing(change: Change, schemas: Mapping[str, Schema]) -> bool:
    return any(it.is_in_diff for it in schemas[change.service].meanings[change.table].derived.values())


def described(change: Change, world: World) -> Change:
    """With the derived columns that a diff shows."""
    derived = world.schemas[change.service].meanings[change.table].derived

    def whole(row: Json | None, step: int) -> Json | None:
        rows = RowsAt(world, change.service, step)
        return row and row | {name: it.read(rows, row) for name, it in derived.items() if it.is_in_diff}

    start = change.steps[0]
    before, after = whole(change.before, _step_before(change, world)), whole(change.after, END)
    first = before or (after if change.first == change.after else whole(change.first, start))
    return replace(change, before=before, first=first, after=after)


def _step_before(change: Change, world: World) -> int:
    """A piece of a file is known by where it was when the run began, which is where a task's author saw it."""
    is_part = change.before and world.schemas[change.service].meanings[change.table].is_part
    if is_part and RowsAt(world, change.service, world.after_step).get(change.table, *change.key.values()):
        return world.after_step
    return change.steps[0] - 1
