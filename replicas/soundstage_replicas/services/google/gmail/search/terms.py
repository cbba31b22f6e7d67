"""The terms of a query. Each can decide about one message, and say from the index which messages it may match."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple, Protocol

from soundstage_replicas.plugin import Candidates
from soundstage_replicas.services.google.common.words import pair_marks
from soundstage_replicas.services.google.gmail.search.facets import Facets


class Rowids(NamedTuple):
    """A set, or with `is_inverse` all that are not in it."""

    items: set[int]
    is_inverse: bool = False

    def inverse(self) -> "Rowids":
        return Rowids(self.items, not self.is_inverse)

    def both(self, other: "Rowids") -> "Rowids":
        if self.is_inverse and other.is_inverse:
            return Rowids(self.items | other.items, True)
        plain, rest = (other, self) if self.is_inverse else (self, other)
        if rest.is_inverse and not rest.items:
            return plain
        return Rowids(plain.items - rest.items if rest.is_inverse else plain.items & rest.items)

    def has(self, rowid: int) -> bool:
        return (rowid in self.items) != self.is_inverse


NONE, EVERY = Rowids(set()), Rowids(set(), True)


class Guess(NamedTuple):
    """Of the rows that the index knows, those that may match, and those that surely do."""

    maybe: Rowids
    surely: Rowids

    @property
    def is_exact(self) -> bool:
        return self.maybe.items is self.surely.items and self.maybe.is_inverse == self.surely.is_inverse

    def inverse(self) -> "Guess":
        return Guess(self.surely.inverse(), self.maybe.inverse())

    def both(self, other: "Guess") -> "Guess":
        maybe = self.maybe.both(other.maybe)
        is_exact = self.is_exact and other.is_exact
        return Guess(maybe, maybe if is_exact else self.surely.both(other.surely))


class Term(Protocol):
    def holds(self, facets: Facets) -> bool: ...

    def guess(self, index: Candidates) -> Guess: ...


@dataclass
class Mark:
    name: str

    def holds(self, facets: Facets) -> bool:
        return self.name in facets.marks

    def guess(self, index: Candidates) -> Guess:
        found = Rowids(index.equal(self.name))
        return Guess(found, found)


@dataclass
class Phrase:
    place: str
    words: list[str]

    def holds(self, facets: Facets) -> bool:
        return any(self.starts(it) for it in facets.texts(self.place))

    def starts(self, text: list[str]) -> list[int]:
        first, size = self.words[0], len(self.words)
        return (
            [at for at, it in enumerate(text) if it == first and text[at : at + size] == self.words]
            if first in text
            else []
        )

    def guess(self, index: Candidates) -> Guess:
        wanted = {*(f"{self.place}:{it}" for it in self.words), *pair_marks(self.words)}
        found = reduce(Rowids.both, (Rowids(index.equal(it)) for it in wanted))
        return Guess(found, found if len(self.words) == 1 else NONE)


@dataclass
class Around:
    first: Phrase
    second: Phrase
    distance: int  # words between them

    def holds(self, facets: Facets) -> bool:
        for text in facets.texts(self.first.place):
            seconds = set(self.second.starts(text))
            near = range(-self.distance - len(self.second.words), self.distance + len(self.first.words) + 1)
            if seconds and any(at + it in seconds for at in self.first.starts(text) for it in near if it):
                return True
        return False

    def guess(self, index: Candidates) -> Guess:
        return Guess(self.first.guess(index).maybe.both(self.second.guess(index).maybe), NONE)


@dataclass
class Bound:
    """On the date or the size."""

    column: str
    is_upper: bool  # below the value, or else from it on
    value: str | int

    def holds(self, facets: Facets) -> bool:
        return bool(facets.message[self.column] < self.value) == self.is_upper

    def guess(self, index: Candidates) -> Guess:
        return Guess(EVERY, NONE)


@dataclass
class Not:
    term: Term

    def holds(self, facets: Facets) -> bool:
        return not self.term.holds(facets)

    def guess(self, index: Candidates) -> Guess:
        return self.term.guess(index).inverse()


@dataclass
class All:
    terms: Sequence[Term]

    def holds(self, facets: Facets) -> bool:
        return all(it.holds(facets) for it in self.terms)

    def guess(self, index: Candidates) -> Guess:
        return reduce(Guess.both, (it.guess(index) for it in self.terms), Guess(EVERY, EVERY))


def any_of(terms: Sequence[Term]) -> Term:
    return terms[0] if len(terms) == 1 else Not(All([Not(it) for it in terms]))


NOTHING = any_of([])
