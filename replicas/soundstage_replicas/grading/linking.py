"""Matching the assertions in order, each with what the earlier ones found: `${name.column}` and `follows`."""

import math
from collections.abc import Callable, Iterator, Mapping
from itertools import islice, product
from typing import Any, TypeVar

from soundstage_replicas.errors import BadInput
from soundstage_replicas.grading.checks import holds
from soundstage_replicas.grading.conditions import Where, parse_answer
from soundstage_replicas.grading.matching import Matches, made_at, match
from soundstage_replicas.grading.patterns import CostlyRegex
from soundstage_replicas.grading.references import fill, references, unescape
from soundstage_replicas.grading.rules import Rubric, Rule, Target, bind_assertion, bind_target, written
from soundstage_replicas.grading.spec import Allowance, Assertion
from soundstage_replicas.store.diff import Change
from soundstage_replicas.wire.http import Json

MAX_READINGS = 100

Bound = TypeVar("Bound")


class Linked:
    """A rubric read against one run. `events` has the step of each other thing that an assertion may follow."""

    def __init__(self, rubric: Rubric, changes: list[Change], events: Mapping[str, int]) -> None:
        self._rubric = rubric
        self._changes = changes
        self._rows: dict[str, list[Json]] = {}
        self._steps = dict(events)
        self.results = [self._match(rule) for rule in rubric.rules]

    def allowances(self) -> list[tuple[Allowance, Target]]:
        return [
            (allowance, target)
            for allowance, _ in self._rubric.allowances
            for target in self._readings(
                written(allowance), lambda it: bind_target(Allowance.parse(it), self._rubric.schemas)
            )
        ]

    def answer_conditions(self) -> list[Where]:
        """The answer must meet one of these. There is none if it refers to a row that the run lacks."""
        return list(self._readings(self._rubric.spec.answer, parse_answer))

    def obstacle(self, value: Any) -> str:
        missing = sorted({name for name, _ in references(value) if self._rows.get(name) == []})
        return f"refers to {' and '.join(missing)}, which no row matched" if missing else "refers to an unusable value"

    def _match(self, rule: Rule) -> tuple[Rule, Matches]:
        source, spec = written(rule.assertion), self._rubric.spec
        rules = [rule]
        if "${" in str(source):
            schemas = self._rubric.schemas
            rules = [
                *self._readings(source, lambda it: bind_assertion(rule.number, Assertion.parse(it), spec, schemas))
            ]
        tried = [(it, self._in_order(it, match(it, self._changes, spec))) for it in rules]
        # Of several rows that a name stands for, one is enough to meet a demand, or to break a ban.
        is_demand = rule.assertion.count.min > 0
        decisive = (it for it in tried if holds(*it) == is_demand)
        rule, found = next(decisive, tried[0] if tried else (rule, Matches(obstacle=self.obstacle(source))))
        if not is_demand and math.prod(map(len, self._rows_named(source).values())) > MAX_READINGS:
            found.undecided = f"it refers to more than {MAX_READINGS} combinations of rows, too many to rule out"
        if name := rule.assertion.name:
            self._rows[name] = [change.row for change in found.changes]
            if found.changes:
                self._steps[name] = min(made_at(rule, change) for change in found.changes)
        return rule, found

    def _in_order(self, rule: Rule, found: Matches) -> Matches:
        if not rule.assertion.follows:
            return found
        start = max(self._steps.get(name, float("inf")) for name in rule.assertion.follows)
        late = [change for change in found.changes if made_at(rule, change) > start]
        return Matches(late, found.too_changed, [change for change in found.changes if made_at(rule, change) <= start])

    def _rows_named(self, value: Any) -> dict[str, list[Json]]:
        return {name: self._rows[name] for name, _ in references(value) if name in self._rows}

    def _readings(self, value: Any, bind: Callable[[Any], Bound]) -> Iterator[Bound]:
        """The value with each choice of rows for the names in it."""
        names = self._rows_named(value)
        for rows in islice(product(*names.values()), MAX_READINGS):
            try:
                yield bind(unescape(fill(value, dict(zip(names, rows, strict=True)))))
            except CostlyRegex:
                raise  # to skip it would let a ban hold
            except BadInput:
                continue  # the agent's row lacks that value, or it does not suit the operator
