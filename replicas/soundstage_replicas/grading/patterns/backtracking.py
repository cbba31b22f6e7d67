"""Trying one way after another, as `re` does, but counting the steps. Back-references and atomic groups need it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from soundstage_replicas.grading.patterns.budget import Budget
from soundstage_replicas.grading.patterns.syntax import Node, Pattern

WORK_OF_A_STEP = 2000

Groups = dict[int, tuple[int, int]]
Rest = tuple[Any, "Rest"] | None  # what is left to match, as a linked list


class _State(NamedTuple):
    place: int
    groups: Groups
    rest: Rest


class _GroupEnd(NamedTuple):
    group: int
    start: int


class _Round(NamedTuple):
    repeat: Node
    done: int
    start: int  # of the round before


def matches(pattern: Pattern, text: str, starts: int, budget: Budget) -> bool:
    """`starts` are the places that are worth trying, as `scanning` gives them."""
    matcher = _Matcher(text, budget)
    places = (place for place, bit in enumerate(f"{starts:0{len(text) + 1}b}") if bit == "1")
    return any(matcher.first(pattern.root, place, {}) for place in places)


class _Matcher:
    def __init__(self, text: str, budget: Budget) -> None:
        self._text, self._budget = text, budget

    def first(self, node: Node, place: int, groups: Groups) -> _State | None:
        waiting = [_State(place, groups, (node, None))]
        while waiting:
            self._budget.spend(WORK_OF_A_STEP)
            place, groups, rest = state = waiting.pop()
            if rest is None:
                return state
            waiting += reversed(list(self._after(rest[0], _State(place, groups, rest[1]))))
        return None

    def _after(self, item: Any, state: _State) -> Iterator[_State]:
        """The ways on, the preferred one first."""
        place, groups, rest = state
        if isinstance(item, _GroupEnd):
            yield _State(place, {**groups, item.group: (item.start, place)}, rest)
        elif isinstance(item, _Round):
            yield from _after_round(item, state)
        elif item.leaf:
            if found := item.leaf.match(self._text, place):
                yield _State(found.end(), groups, rest)
        elif item.kind in ("look", "atomic", "reference"):
            yield from filter(None, [self._settled(item, state)])
        else:
            yield from (_State(place, groups, _before(items, rest)) for items in _expansions(item, place, groups))

    def _settled(self, node: Node, state: _State) -> _State | None:
        """For the kinds that match in one way or in none."""
        place, groups, rest = state
        if node.kind == "reference":
            return self._repeated(node, state)
        start = place - node.parts[0].width[0] if node.behind else place
        found = self.first(node.parts[0], start, groups) if start >= 0 else None
        if node.negated:
            return None if found else state
        return found and _State(found.place if node.kind == "atomic" else place, found.groups, rest)

    def _repeated(self, node: Node, state: _State) -> _State | None:
        if node.group not in state.groups:
            return None
        taken = self._text[slice(*state.groups[node.group])]
        self._budget.spend(len(taken))
        here = self._text[state.place : state.place + len(taken)]
        is_same = here == taken or (node.ignores_case and len(here) == len(taken) and here.lower() == taken.lower())
        return state._replace(place=state.place + len(taken)) if is_same else None


def _expansions(node: Node, place: int, groups: Groups) -> list[tuple[Any, ...]]:
    match node.kind:
        case "choice":
            return [(it,) for it in node.parts]
        case "if":
            return [(node.parts[0 if node.group in groups else 1],)]
        case "repeat":
            return [(_Round(node, 0, -1),)]
        case "group" if node.group:
            return [(*node.parts, _GroupEnd(node.group, place))]
    return [node.parts]


def _after_round(item: _Round, state: _State) -> list[_State]:
    repeat, done, start = item
    is_optional = done >= repeat.least
    next_round = _Round(repeat, done + 1, state.place if is_optional else start)
    again = state._replace(rest=_before((*repeat.parts, next_round), state.rest))
    if not is_optional:
        return [again]
    if done >= repeat.most or state.place == start:  # a round that took nothing is the last
        return [state]
    return [state, again] if repeat.lazy else [again, state]


def _before(items: tuple[Any, ...], rest: Rest) -> Rest:
    for item in reversed(items):
        rest = item, rest
    return rest
