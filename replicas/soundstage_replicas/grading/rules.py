"""A spec bound to the tables of an environment. Binding refuses every name that those tables lack."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from soundstage_replicas.documents import check_values, place
from soundstage_replicas.errors import BadInput
from soundstage_replicas.grading.aggregates import check_aggregate
from soundstage_replicas.grading.conditions import Where, check_path, parse_answer, parse_predicate, parse_where
from soundstage_replicas.grading.references import references
from soundstage_replicas.grading.spec import Allowance, Assertion, Spec
from soundstage_replicas.store.diff import Change
from soundstage_replicas.store.schema import Column, Schema
from soundstage_replicas.wire.http import Json


@dataclass(frozen=True)
class Target:
    """The rows of one table that a `where` picks."""

    service: str
    table: str
    schema: Schema
    where: Where

    def in_table(self, change: Change) -> bool:
        return (change.service, change.table) == (self.service, self.table)

    def picks(self, change: Change) -> bool:
        images = (change.before, change.after)
        return self.in_table(change) and any(self.where.holds(row) for row in images if row is not None)

    def is_soft_deletion(self, change: Change) -> bool:
        deleted = self.schema.soft_deleted.get(self.table)
        return bool(deleted and change.before and change.after and deleted(change.after) and not deleted(change.before))


@dataclass(frozen=True)
class Rule:
    number: int
    assertion: Assertion
    target: Target
    ignored: set[str]
    transitions: dict[str, tuple[Where, Where]]  # by path: what holds before, and what holds after

    @property
    def listed(self) -> set[str]:
        return {path.partition(".")[0] for path in self.transitions}


@dataclass(frozen=True)
class Rubric:
    """References to the rows of named assertions are still unfilled in it."""

    spec: Spec
    schemas: Mapping[str, Schema]
    rules: list[Rule]
    allowances: list[tuple[Allowance, Target]]


def bind(document: object, schemas: Mapping[str, Schema], events: Iterable[str] = ()) -> Rubric:
    """`events` are the other names that an assertion may follow."""
    check_values(document)
    spec = Spec.parse(document)
    rules: list[Rule] = []
    allowances = []
    for index, assertion in enumerate(spec.assertions):
        with place("assertions", index):
            _check_references(written(assertion), rules, spec)
            _check_follows(assertion, [*events, *(it.assertion.name for it in rules if it.assertion.name)])
            rules.append(bind_assertion(index + 1, assertion, spec, schemas))
    for index, allowance in enumerate(spec.allow):
        with place("allow", index):
            _check_references(written(allowance), rules, spec)
            allowances.append((allowance, bind_target(allowance, schemas)))
    if spec.answer is not None:
        with place("answer"):
            _check_references(spec.answer, rules, spec)
            parse_answer(spec.answer)
    return Rubric(spec, schemas, rules, allowances)


def written(pattern: Assertion | Allowance) -> Json:
    return pattern.model_dump(by_alias=True, exclude_unset=True)


def _check_references(value: object, earlier: list[Rule], spec: Spec) -> None:
    """What names no assertion is left as text: Agent-Diff's specs may hold `${`."""
    targets = {it.assertion.name: it.target for it in earlier}
    for name, path in references(value):
        if target := targets.get(name):
            try:
                check_path(".".join(path), target.schema.graded[target.table])
            except BadInput as error:
                reference = f"${{{'.'.join((name, *path))}}}"
                raise BadInput(f"{reference}: {error}", culprit=reference) from None
        elif any(it.name == name for it in spec.assertions):
            raise BadInput(f"${{{name}}} refers to an assertion that does not come earlier", culprit=name)


def _check_follows(assertion: Assertion, known: list[str]) -> None:
    for name in assertion.follows:
        if name not in known:
            raise BadInput.unknown("earlier assertion or person", name, known).at("follows")


def ignored_columns(spec: Spec, service: str, table: str) -> set[str]:
    return {column for scope in ("global", table, f"{service}.{table}") for column in spec.ignore_fields.get(scope, ())}


def bind_assertion(number: int, assertion: Assertion, spec: Spec, schemas: Mapping[str, Schema]) -> Rule:
    target = bind_target(assertion, schemas)
    columns: dict[str, Column] = target.schema.graded[target.table]
    with place("expected_changes"):
        transitions = {
            path: (parse_predicate(path, transition.old, columns), parse_predicate(path, transition.to, columns))
            for path, transition in assertion.expected_changes.items()
        }
    for index, aggregate in enumerate(assertion.aggregates):
        with place("aggregates", index):
            check_aggregate(aggregate, columns)
    ignored = ignored_columns(spec, target.service, target.table).union(assertion.ignore)
    return Rule(number, assertion, target, ignored, transitions)


def bind_target(pattern: Assertion | Allowance, schemas: Mapping[str, Schema]) -> Target:
    with place("entity"):
        service, table = _find_table(pattern.entity, schemas)
    with place("where"):
        return Target(service, table, schemas[service], parse_where(pattern.where, schemas[service].graded[table]))


def _find_table(entity: str, schemas: Mapping[str, Schema]) -> tuple[str, str]:
    table = entity.rpartition(".")[2]
    found = [name for name, it in schemas.items() if table in it.graded and entity in (table, f"{name}.{table}")]
    if len(found) > 1:
        raise BadInput(f"{entity!r} is ambiguous: write {' or '.join(f'{it}.{table}' for it in found)}", culprit=entity)
    if not found:
        known = (f"{name}.{it}" if "." in entity else it for name, schema in schemas.items() for it in schema.graded)
        raise BadInput.unknown("table", entity, known)
    return found[0], table
