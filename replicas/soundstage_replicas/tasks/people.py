"""A task's scripted colleagues. Each acts once, and only the agent or an earlier one can cue them, so they end."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import cast

from soundstage_replicas.errors import BadInput
from soundstage_replicas.grading.conditions import check_path
from soundstage_replicas.grading.patterns import CostlyRegex, sharing_work
from soundstage_replicas.grading.references import unescape
from soundstage_replicas.grading.rules import Target, bind_target
from soundstage_replicas.grading.spec import Allowance
from soundstage_replicas.runtime.environment import LiveEnvironment
from soundstage_replicas.runtime.faults import names_operation
from soundstage_replicas.store.database import Database
from soundstage_replicas.store.diff import Change, fold
from soundstage_replicas.store.records import EnvironmentRecord
from soundstage_replicas.store.schema import Column, Schema
from soundstage_replicas.store.semantics import Rows
from soundstage_replicas.store.step import Cause, Effect
from soundstage_replicas.tasks.calls import make_call, result_of
from soundstage_replicas.tasks.model import Cue, Person
from soundstage_replicas.wire.http import Json

logger = logging.getLogger(__name__)


def colleagues_for(record: EnvironmentRecord) -> "People | None":
    return People(record) if record.task and record.task.get("people") else None


def moments(effects: Iterable[Effect], given: Iterable[str]) -> dict[str, int]:
    """By name, the step after which something may follow a `given` call or a person."""
    acted = {it.rule: it.number for it in effects if it.origin == "person" and it.rule and not it.fault}
    return {**dict.fromkeys(given, 0), **acted}


def target_of(when: Cue, schemas: Mapping[str, Schema]) -> Target:
    target = bind_target(Allowance(entity=when.entity or "", where=unescape(when.where)), schemas)
    for comparison in target.where.comparisons():
        check_path(comparison.path, cue_columns(target))
    return target


def cue_columns(target: Target) -> dict[str, Column]:
    """Those that a diff shows. Only the grader works out the other derived ones."""
    shown = {
        *target.schema.graded[target.table],
        *(name for name, it in target.semantics.derived.items() if it.is_in_diff),
    }
    return {name: it for name, it in target.schema.readable[target.table].items() if name in shown}


def _as_in_diff(change: Change, target: Target, db: Database) -> Change:
    """What a diff shows is worked out from rows alone, so the live database will do."""
    derived = {name: it.read for name, it in target.semantics.derived.items() if it.is_in_diff}
    before, after = (
        row and row | {name: read(cast(Rows, db), row) for name, read in derived.items()}
        for row in (change.before, change.after)
    )
    return replace(change, before=before, after=after)


class People:
    def __init__(self, record: EnvironmentRecord) -> None:
        self._record = record
        self._read_from: Json | None = None
        self._by_name: dict[str, Person] = {}
        self._cue: Effect | None = None  # the agent's latest step
        self._calls_made: Counter[str] = Counter()
        self._waited: set[str] = set()
        self._stopped: set[str] = set()  # those whom the vendor has refused since that step

    @property
    def _people(self) -> dict[str, Person]:
        """Read again whenever the results of `given` or `trigger` have been filled in."""
        if (task := self._record.task) and task is not self._read_from:
            people = map(Person.parse, task["people"])
            self._by_name = {person.name or f"people[{index}]": person for index, person in enumerate(people)}
            self._read_from = task
        return self._by_name

    def observe(self, effect: Effect) -> None:
        if effect.origin == "agent":
            self._cue = effect
            self._stopped.clear()
        elif effect.rule and effect.origin == "clock":
            self._waited.add(effect.rule)
        elif effect.rule and effect.origin == "person" and effect.fault:
            self._stopped.add(effect.rule)
        elif effect.rule and effect.origin == "person":
            self._calls_made[effect.rule] += 1

    async def act(self, environment: LiveEnvironment) -> None:
        if self._cue is None:
            return
        for name, person in self._people.items():
            is_free = name not in self._stopped and not self._has_acted(name)
            if is_free and (not person.after or self._has_acted(person.after)):
                row = self._matching_row(environment, name, person.when, self._cue) if person.when else {}
                if row is not None:
                    await self._play(environment, name, person, {"when": row})

    def _has_acted(self, name: str) -> bool:
        return self._calls_made[name] == len(self._people[name].do)

    def _matching_row(self, environment: LiveEnvironment, name: str, when: Cue, cue: Effect) -> Json | None:
        if when.service:
            is_named = when.service == cue.service and names_operation(when.operation or ["*"], cue.operation)
            return {} if is_named and cue.fault in (None, "lost_reply") else None
        schemas = environment.schemas
        changes = [it for it in fold([cue], schemas) if when.diff_type in (None, it.diff_type) and not it.automatic]
        if not changes:
            return None
        target = target_of(when, schemas)
        db = environment.database(target.service)
        shown = (_as_in_diff(it, target, db) for it in changes if target.in_table(it))
        try:
            with sharing_work():
                return next((change.row for change in shown if target.picks(change)), None)
        except CostlyRegex as error:
            self._stop(name, error)
            return None

    async def _play(self, environment: LiveEnvironment, name: str, person: Person, known: Json) -> None:
        """One whom the vendor refuses, perhaps for being asked where they cannot answer, waits for the next cue."""
        try:
            if person.delay and name not in self._waited:
                await environment.move_clock(person.delay, name)
            for call in person.do[self._calls_made[name] :]:
                step = await make_call(environment, call, known, Cause("person", name))
                if step.reply.is_error:
                    return
                known |= {call.name: result_of(environment, step)} if call.name else {}
        except BadInput as error:
            self._stop(name, error)

    def _stop(self, name: str, error: BadInput) -> None:
        self._stopped.add(name)
        logger.warning("The task's person %s cannot act: %s", name, error)
