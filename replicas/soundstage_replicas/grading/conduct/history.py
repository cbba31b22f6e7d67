"""All that a run did to each row, also where that left no net change."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from soundstage_replicas.grading.rules import Target
from soundstage_replicas.grading.world import END, Placed, World
from soundstage_replicas.store.diff import Change, RowId, RowWrite, differing
from soundstage_replicas.store.semantics import Flaw, Semantics
from soundstage_replicas.wire.http import Json


@dataclass(eq=False)
class Write:
    """One thing that was done to the row, with what the service then did by itself."""

    step: int
    before: Json | None
    after: Json | None
    asked: bool = False
    columns: set[str] = field(default_factory=set)  # of an edit, those that were asked for

    def is_overruled(self, columns: set[str]) -> bool:
        """Whether the next statement is another deed. One request can do a thing and undo it, as in a batch."""
        return not (self.before and self.after) or bool(self.columns & columns)


@dataclass(eq=False)
class History:
    world: World
    service: str
    table: str
    key: Json
    writes: list[Write] = field(default_factory=list)
    change: Change | None = None  # the net one
    original: Json | None = None  # what it was before the run, or what it stands in for

    @property
    def identity(self) -> RowId:
        return self.service, self.table, *self.key.values()

    @cached_property
    def semantics(self) -> Semantics:
        return self.last.semantics

    @cached_property
    def asked(self) -> list[Write]:
        return [it for it in self.writes if it.asked]

    @cached_property
    def last(self) -> Placed:
        """As it is in the end, or as it was when it was deleted."""
        write = self.writes[-1]
        return self.placed(write.after, END) if write.after else self.placed(write.before or {}, write.step - 1)

    @cached_property
    def is_gone(self) -> bool:
        return self.writes[-1].after is None or self.last.is_gone

    def is_in(self, target: Target) -> bool:
        return (self.service, self.table) == (target.service, target.table)

    def placed(self, row: Json, step: int) -> Placed:
        return self.world.at(self.service, self.table, row, step)

    @cached_property
    def images(self) -> list[Placed]:
        """Each state that the agent asked for. There is none if it only removed what the service had added."""
        shown = self.asked if self.writes[0].asked else [it for it in self.asked if it not in self.endings]
        return [self.placed(it.after, it.step) for it in shown if it.after]

    @cached_property
    def endings(self) -> list[Write]:
        """The writes by which the agent deleted, archived, trashed or cancelled it."""
        return [it for it in self.asked if self._ends_it(it)]

    def _ends_it(self, write: Write) -> bool:
        before = write.before or (self.original if write is self.writes[0] else None)
        if before is None or write.after is None:
            return before is not None
        return any(self._brings(write, before, it) for it in self.semantics.flaws if it.kind == "gone")

    @cached_property
    def flaws(self) -> list[tuple[Flaw, Write]]:
        """Those that the agent gave it, whether or not it mended them."""
        return [
            (flaw, write)
            for write in self.asked
            for flaw in self.semantics.flaws
            if self._brings(write, write.before or self.original, flaw)
        ]

    def _brings(self, write: Write, before: Json | None, flaw: Flaw) -> bool:
        if not (write.after and flaw.test(self.placed(write.after, write.step).rows, write.after)):
            return False
        if flaw.kind == "harmful" and not write.columns.isdisjoint(flaw.asked_by):
            return True  # such as to change a guest's own answer
        return not (before and flaw.test(self.placed(before, write.step - 1).rows, before))


class Histories:
    def __init__(self, written: Iterable[RowWrite], changes: Iterable[Change], world: World) -> None:
        self._by_row: dict[RowId, History] = {}
        for effect, asked, table, key, before, after in written:
            fresh = History(world, effect.service, table, key, original=before)
            writes = self._by_row.setdefault(fresh.identity, fresh).writes
            columns = set(differing(before, after)) - world.schemas[effect.service].stamps
            is_asked = asked and bool(columns or not (before and after))
            is_same_step = bool(writes) and writes[-1].step == effect.number
            if not (is_same_step and after) or (is_asked and writes[-1].is_overruled(columns)):
                writes.append(Write(effect.number, before, after))
            writes[-1].after = after
            if is_asked:
                writes[-1].asked = True
                writes[-1].columns |= columns
        for change in changes:
            self.of(change).change = change
        for history in self:
            history.original = history.original or self._stood_in_for(history)

    def __iter__(self) -> Iterator[History]:
        return iter(self._by_row.values())

    @cached_property
    def has_withdrawn_rows(self) -> bool:
        return any(it.original is None and it.is_gone for it in self)

    def of(self, change: Change) -> History:
        return self._by_row[change.identity]

    def grave_of(self, history: History) -> History | None:
        """The container that the run moved an old row into, and then deleted with it."""
        before = history.writes[0].before
        if not (before and any(before[column] != history.last.row[column] for column, _ in history.semantics.inside)):
            return None
        outer = (self._by_row.get(it.identity) for it in history.last.containers())
        return next((it for it in outer if it and it.endings and it.is_gone), None)

    def own(self, placed: Placed | None) -> History | None:
        """That of a row which the run itself made."""
        history = self._by_row.get(placed.identity) if placed else None
        return history if history and history.original is None else None

    def is_part_of_own(self, history: History) -> bool:
        """Whether it is a piece of something that the run made, which answers for it."""
        if not history.semantics.is_part or history.writes[0].before:
            return False
        placed = history.placed(history.writes[0].after or {}, history.writes[0].step)
        while placed.semantics.is_part and (outer := placed.container()):
            if self.own(placed := outer):
                return True
        return False

    def _stood_in_for(self, history: History) -> Json | None:
        """An instance of an old series is no new thing, and nor are the guests that the service copies to it."""
        first = history.writes[0]
        if not first.after:
            return None
        placed = history.placed(first.after, first.step)
        if (column := history.semantics.overrides) and first.after[column]:
            series = placed.rows.get(history.table, first.after[column])
            return series if series and not self.own(history.placed(series, first.step)) else None
        if not first.asked and history.asked and (container := placed.container()):
            outer = self._by_row.get(container.identity)
            return first.after if outer and outer.original and outer.writes[0].before is None else None
        return None
