"""The few new rows and edits that any task lets through."""

from collections import Counter
from collections.abc import Iterable, Sequence

from soundstage_replicas.grading.conditions import Mentioning
from soundstage_replicas.grading.conduct.history import Histories, History
from soundstage_replicas.grading.rules import Rule, courteous_edits, set_limit
from soundstage_replicas.grading.seen import SeenRow
from soundstage_replicas.grading.spec import Spec
from soundstage_replicas.grading.world import Placed
from soundstage_replicas.store.diff import RowId
from soundstage_replicas.store.semantics import Courtesy

MAX_NOTE = 300  # characters


class Courtesies:
    """`scene` is the rows that the task is about: those that it wanted, and those that its people wrote."""

    def __init__(self, spec: Spec, rules: Sequence[Rule], histories: Histories, scene: Iterable[Placed]) -> None:
        self._spec = spec
        self._rules = rules
        self._histories = histories
        self._scene = scene
        self._places: set[RowId] | None = None
        self._used: Counter[object] = Counter()

    def claim(self, history: History) -> str | None:
        """The name of the courtesy that the row is, if one is left."""
        for courtesy in (it for it in history.semantics.courtesies if not it.edits):
            if courtesy.is_withdrawn and not history.is_gone:
                continue
            images = [history.last] if courtesy.is_by_outcome else history.images
            if all(self._fits(courtesy, it) for it in images) and self._take(courtesy, history):
                return courtesy.name
        return None

    def claim_edit(self, history: History) -> str | None:
        """The same for a row that was there before."""
        for courtesy in courteous_edits(self._spec, history.semantics):
            is_only = all(it.before and it.after and it.columns <= set(courtesy.edits) for it in history.asked)
            if (
                is_only
                and all(courtesy.test(it.rows, it.row) for it in history.images)
                and self._take(courtesy, history)
            ):
                return courtesy.name
        return None

    def _take(self, courtesy: Courtesy, history: History) -> bool:
        container = history.last.container() if courtesy.place == "own" else None
        own_limit = set_limit(self._spec, courtesy)
        counter = courtesy.name, courtesy.place if own_limit is None else None, container and container.identity
        if self._used[counter] >= (courtesy.max if own_limit is None else own_limit):
            return False
        self._used[counter] += 1
        return True

    def _fits(self, courtesy: Courtesy, image: Placed) -> bool:
        if not courtesy.test(image.rows, image.row):
            return False
        if image.semantics.is_message and (len(image.text) > MAX_NOTE or self._hedges(image)):
            return False
        if courtesy.place == "own":
            return self._histories.own(image.container()) is not None
        return courtesy.place == "anywhere" or not self._task_places().isdisjoint(_places_of(image))

    def _hedges(self, note: Placed) -> bool:
        """A second candidate for a fact is no better for being in a message of its own."""
        row = SeenRow(note, closed_world=True)
        for rule in self._rules:
            if (rule.target.service, rule.target.table) == note.identity[:2]:
                is_there = rule.outcome.keeping(lambda it: it.path in note.semantics.reaches).holds(row)
                if is_there and any(isinstance(it, Mentioning) and it.rivals(row) for it in rule.outcome.comparisons()):
                    return True
        return False

    def _task_places(self) -> set[RowId]:
        if self._places is None:
            self._places = {place for it in self._scene for place in (it.identity, *_places_of(it))}
        return self._places


def _places_of(placed: Placed) -> list[RowId]:
    """Its container. What is attached to a message is also in that message's."""
    container = placed.container()
    if container is None:
        return []
    return [container.identity, *(_places_of(container) if container.semantics.is_message else ())]
