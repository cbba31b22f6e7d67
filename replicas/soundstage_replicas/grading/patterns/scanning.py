"""Following a regex from every place in a text at once. A set of places is an integer, with one bit for each.

It goes from the end of the regex to its start, and so finds where matches begin. Bit k stands for the place that has k
characters after it: a step back is then a shift, and a run of characters is crossed by the carry of one addition.
"""

import re
from functools import reduce
from operator import or_

from soundstage_replicas.grading.patterns.budget import Budget
from soundstage_replicas.grading.patterns.syntax import Node, Pattern


def starts(pattern: Pattern, text: str, budget: Budget) -> int:
    """The places where a match begins. If the pattern is not regular, those where one may."""
    scan = _Scan(text, budget, backwards=True)
    return scan.follow(pattern.root, scan.everywhere)


class _Scan:
    """A look behind needs one that goes forwards, in which bit k is the place that has k characters before it."""

    def __init__(self, text: str, budget: Budget, *, backwards: bool) -> None:
        self.everywhere = (1 << len(text) + 1) - 1
        self._text, self._budget, self._backwards = text, budget, backwards
        self._characters = set(text)
        self._known: dict[object, int] = {}
        budget.spend(20 * len(text))

    def follow(self, node: Node, places: int) -> int:
        """The places that are reached from these by taking the node."""
        self._budget.spend(500 + places.bit_length() // 20)
        if not places:
            return 0
        match node.kind:
            case "character":
                return (places & self._before_one(node)) << 1
            case "anchor" | "look":
                return places & self._where_it_holds(node)
            case "choice" | "if":
                reached = 0
                for part in node.parts:
                    reached |= self.follow(part, places)
                return reached
            case "repeat":
                return self._repeat(node, places)
            case "reference":
                return self._across(self._characters_of(node), places)
        for part in reversed(node.parts) if self._backwards else node.parts:
            places = self.follow(part, places)
        return places

    def _repeat(self, node: Node, places: int) -> int:
        (body,) = node.parts
        for _ in range(node.least):
            if places == (places := self.follow(body, places)):
                break
        optional = node.most - node.least
        if body.width == (1, 1) and optional >= len(self._text):
            return self._across(self._before_one(body), places)
        newest = places
        while newest and optional:
            newest, optional = self.follow(body, newest) & ~places, optional - 1
            places |= newest
        return places

    def _characters_of(self, reference: Node) -> int:
        """The places before any character that its group could have taken."""
        inside = list(reference.source.walk()) if reference.source else [reference]
        if reference.ignores_case or any(it.kind == "reference" for it in inside):
            return self.everywhere >> 1
        return reduce(or_, (self._before_one(it) for it in inside if it.kind == "character"), 0)

    @staticmethod
    def _across(steps: int, places: int) -> int:
        """All that is reached by going on from the places for as long as they are among the `steps`."""
        return ((places & steps) + steps) ^ steps | places

    def _before_one(self, node: Node) -> int:
        """The places from which a node that takes one character can be taken."""
        key = node.leaf or node
        if key not in self._known:
            self._known[key] = self._mask(node.leaf) if node.leaf else self.follow(node, self.everywhere) >> 1
        return self._known[key]

    def _mask(self, leaf: "re.Pattern[str]") -> int:
        self._budget.spend(300 * len(self._characters) + (3 if self._text.isascii() else 30) * len(self._text))
        bits = self._text.translate({ord(it): "1" if leaf.match(it) else "0" for it in self._characters})
        return self._as_places(bits)

    def _where_it_holds(self, node: Node) -> int:
        key = node.leaf or node
        if key not in self._known:
            self._known[key] = self._anchored(node.leaf) if node.leaf else self._looking(node)
        return self._known[key]

    def _anchored(self, leaf: "re.Pattern[str]") -> int:
        self._budget.spend(60 * len(self._text))
        bits = bytearray(b"0" * (len(self._text) + 1))
        for found in leaf.finditer(self._text):
            bits[found.start()] = ord("1")
        return self._as_places(bits.decode())

    def _looking(self, node: Node) -> int:
        if not node.is_regular:
            return self.everywhere
        if node.behind != self._backwards:
            found = self.follow(node.parts[0], self.everywhere)
        else:
            other = _Scan(self._text, self._budget, backwards=not node.behind).follow(node.parts[0], self.everywhere)
            found = int(f"{other:0{len(self._text) + 1}b}"[::-1], 2)
        return found ^ self.everywhere if node.negated else found

    def _as_places(self, bits: str) -> int:
        """From a digit for each character or place, in the order of the text."""
        return int("0" + (bits if self._backwards else bits[::-1]), 2)
