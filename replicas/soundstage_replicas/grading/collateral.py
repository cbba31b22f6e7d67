"""The changes that the agent asked for and the spec does not account for."""

from collections import defaultdict

from soundstage_replicas.grading.matching import Matches, asked_edits, is_asked_for
from soundstage_replicas.grading.rules import Rubric, Rule, ignored_columns
from soundstage_replicas.grading.verdict import Collateral
from soundstage_replicas.store.diff import Change


def find_collateral(rubric: Rubric, results: list[tuple[Rule, Matches]], changes: list[Change]) -> list[Collateral]:
    accounts: dict[int, list[Rule]] = defaultdict(list)
    for rule, found in results:
        # An assertion answers for no more rows than it allows, so a duplicate or a forbidden row is collateral.
        for change in found.changes[: rule.assertion.count.max]:
            accounts[id(change)].append(rule)
    unaccounted = (_unaccounted(rubric, change, accounts[id(change)]) for change in changes)
    return [collateral for collateral in unaccounted if collateral]


def _unaccounted(rubric: Rubric, change: Change, rules: list[Rule]) -> Collateral | None:
    if any(change.diff_type != "changed" or not rule.transitions for rule in rules) or is_allowed(rubric, change):
        return None
    covered = ignored_columns(rubric.spec, change.service, change.table)
    covered = covered.union(*(rule.listed | rule.ignored for rule in rules))
    if not is_asked_for(change, covered):
        return None
    columns = asked_edits(change, covered) if change.diff_type == "changed" else []
    steps = sorted({step for column in columns for step in change.asked_columns[column]}) or change.asked_steps
    return Collateral(
        service=change.service,
        entity=change.table,
        diff_type=change.diff_type,
        key=change.key,
        row=change.row,
        columns=columns,
        step=steps[0],
        steps=steps,
    )


def is_allowed(rubric: Rubric, change: Change) -> bool:
    return any(
        allowance.diff_type in (None, change.diff_type)
        or (allowance.diff_type == "removed" and target.is_soft_deletion(change))
        for allowance, target in rubric.allowances
        if target.picks(change)
    )
