"""A regex as a tree. `re` parses it, and also matches its single characters and anchors, so no meaning differs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from soundstage_replicas.grading.patterns.budget import CostlyRegex

MAX_DEPTH, MAX_REPEATS = 100, 100_000
_ENORMOUS = 10**12

_re: Any = re  # its parser and compiler have no public names

Kind = Literal["character", "anchor", "sequence", "choice", "repeat", "look", "group", "reference", "if", "atomic"]


@dataclass(frozen=True, eq=False)
class Node:
    kind: Kind
    parts: tuple["Node", ...] = ()
    leaf: "re.Pattern[str] | None" = None  # what matches a character or an anchor
    least: int = 0  # the counts of a repeat
    most: int = 0
    lazy: bool = False
    behind: bool = False  # these two describe a look
    negated: bool = False
    group: int = 0
    ignores_case: bool = False  # of a reference
    source: "Node | None" = None  # the group that a reference repeats
    width: tuple[int, int] = (0, 0)  # the fewest and the most characters that it takes

    def walk(self) -> Iterator["Node"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    @property
    def is_regular(self) -> bool:
        """Whether its matches depend neither on what a group took nor on the order in which ways are tried."""
        return not any(it.kind in ("reference", "if", "atomic") for it in self.walk())


@dataclass(frozen=True)
class Pattern:
    compiled: "re.Pattern[str]"
    root: Node
    is_regular: bool


def parse(pattern: str) -> Pattern:
    try:
        compiled, parsed = re.compile(pattern), _re._parser.parse(pattern)
        root = _Builder().sequence(parsed, parsed.state.flags, 0)
    except RecursionError:
        raise CostlyRegex(f"the regex {pattern[:100]!r} is nested too deeply") from None
    if _written_out(root) > MAX_REPEATS:
        raise CostlyRegex(f"the regex {pattern[:100]!r} has more than the limit of {MAX_REPEATS:,} repeats")
    return Pattern(compiled, root, root.is_regular)


def most_steps(root: Node, length: int) -> int:
    """At least as many as `re` takes to search a text of that length."""
    nodes = list(root.walk())
    longest = sum(min(it.width[1], length) for it in (root, *(it.parts[0] for it in nodes if it.kind == "look")))
    return (length + 1) * _ways(root, length) * (longest + len(nodes))


def _written_out(node: Node) -> int:
    return max(1, node.least) * max(1, sum(map(_written_out, node.parts)))


def _ways(node: Node, length: int) -> int:
    ways = [_ways(it, length) for it in node.parts]
    if node.kind in ("choice", "if"):
        return sum(ways)
    if node.kind == "repeat":
        most = min(node.most, max(length + 1, node.least))
        is_plain = ways == [1] and node.parts[0].width[0] > 0
        return most - node.least + 1 if is_plain else int(min((ways[0] + 1) ** min(most, 40), _ENORMOUS))
    product = 1
    for it in ways:
        product = min(product * it, _ENORMOUS)
    return product


class _Builder:
    def __init__(self) -> None:
        self._leaves: dict[str, re.Pattern[str]] = {}
        self._groups: dict[int, Node] = {}

    def sequence(self, parsed: Any, flags: int, depth: int) -> Node:
        if depth > MAX_DEPTH:
            raise RecursionError
        parts = tuple(self._node(parsed.state, item, flags, depth + 1) for item in parsed)
        return parts[0] if len(parts) == 1 else Node("sequence", parts, width=parsed.getwidth())

    def _node(self, state: Any, item: Any, flags: int, depth: int) -> Node:
        (operator, value), alone = item, _re._parser.SubPattern(state, [item])
        width = alone.getwidth()

        def inner(*parts: Any, flags: int = flags) -> tuple[Node, ...]:
            return tuple(self.sequence(it or _re._parser.SubPattern(state), flags, depth) for it in parts)

        match operator.name:
            case "BRANCH":
                return Node("choice", inner(*value[1]), width=width)
            case "SUBPATTERN":
                parts = inner(value[3], flags=_re._compiler._combine_flags(flags, value[1], value[2]))
                self._groups[value[0] or 0] = group = Node("group", parts, group=value[0] or 0, width=width)
                return group
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT" as name:
                repeat = Node(
                    "repeat", inner(value[2]), None, value[0], int(value[1]), name == "MIN_REPEAT", width=width
                )
                return Node("atomic", (repeat,), width=width) if name == "POSSESSIVE_REPEAT" else repeat
            case "ASSERT" | "ASSERT_NOT" as name:
                return Node("look", inner(value[1]), behind=value[0] < 0, negated=name == "ASSERT_NOT")
            case "ATOMIC_GROUP":
                return Node("atomic", inner(value), width=width)
            case "GROUPREF":
                ignores_case = bool(flags & re.IGNORECASE)
                return Node(
                    "reference", group=value, ignores_case=ignores_case, source=self._groups[value], width=width
                )
            case "GROUPREF_EXISTS":
                return Node("if", inner(*value[1:]), group=value[0], width=width)
        return Node("character" if width[0] else "anchor", leaf=self._leaf(item, flags), width=width)

    def _leaf(self, item: Any, flags: int) -> "re.Pattern[str]":
        key = f"{flags} {item}"
        if key not in self._leaves:
            self._leaves[key] = _re._compiler.compile(_re._parser.SubPattern(_re._parser.State(), [item]), flags)
        return self._leaves[key]
