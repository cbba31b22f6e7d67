"""Which of a segment's paragraphs are those that it had before."""

import re
from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

MAX_COMPARISONS = 50_000  # of one paragraph's words with another's
_MAX_WORDS = 200


class Item(NamedTuple):
    """A new one has the `id` of the paragraph that it grew out of, if there is one.

    One in a table's cell that is there both before and after has that `cell`, so that text which is written in
    another cell counts as other text.
    """

    id: str
    text: str
    cell: int | None = None


Pairs = list[tuple[int, int]]


def match(old: Sequence[Item], new: Sequence[Item]) -> dict[int, int]:
    """For each new item that was there, its old index. They keep their order."""
    pairs: Pairs = []
    # Untouched ones come first, then those written again. A repeated text may pair up only once others have.
    for key in _as_it_was, _as_written, _as_written:
        pairs = sorted(pairs + [it for gap in _gaps(pairs, old, new) for it in _equal(old, new, *gap, key)])
    budget = MAX_COMPARISONS
    for olds, news in list(_gaps(pairs, old, new)):
        if len(olds) * len(news) <= budget:
            budget -= len(olds) * len(news)
            pairs += _most_alike(old, new, olds, news)
        else:
            pairs += _equal(old, new, olds, news, lambda it: it.id or None)
    pairs.sort()
    pairs += [
        it for gap in _gaps(pairs, old, new) for it in zip(*gap, strict=False) if old[it[0]].cell == new[it[1]].cell
    ]
    return {after: before for before, after in pairs}


def _as_it_was(item: Item) -> Hashable:
    return (item.id, item.text) if item.text else None


def _as_written(item: Item) -> Hashable:
    return (item.cell, item.text) if item.text else None


def _gaps(pairs: Pairs, old: Sequence[Item], new: Sequence[Item]) -> Iterator[tuple[range, range]]:
    for low, high in pairwise([(-1, -1), *pairs, (len(old), len(new))]):
        if high[0] - low[0] > 1 and high[1] - low[1] > 1:
            yield range(low[0] + 1, high[0]), range(low[1] + 1, high[1])


def _equal(
    old: Sequence[Item], new: Sequence[Item], olds: range, news: range, key: Callable[[Item], Hashable]
) -> Pairs:
    waiting: dict[Hashable, deque[int]] = defaultdict(deque)
    for index in olds:
        waiting[key(old[index])].append(index)
    waiting.pop(None, None)
    return _longest_rising([(same.popleft(), it) for it in news if (same := waiting.get(key(new[it])))])


def _longest_rising(pairs: Pairs) -> Pairs:
    ends: list[int] = []
    lengths = []
    for before, _ in pairs:
        lengths.append(length := bisect_left(ends, before))
        ends[length : length + 1] = [before]
    found: Pairs = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(ends) - len(found) - 1:
            found.append(pair)
    return found[::-1]


def _most_alike(old: Sequence[Item], new: Sequence[Item], olds: range, news: range) -> Pairs:
    """The pairing whose likenesses add up to the most."""
    old_words, new_words = [_words(old[it]) for it in olds], [_words(new[it]) for it in news]
    best = [[0.0] * (len(news) + 1) for _ in range(len(olds) + 1)]
    for i, a in enumerate(old_words):
        for j, b in enumerate(new_words):
            before, after = old[olds[i]], new[news[j]]
            likeness = len(a & b) / (len(a | b) or 1) + 0.2 * (before.id == after.id) + 0.1 * (bool(a) == bool(b))
            best[i + 1][j + 1] = max(
                best[i][j] + likeness * (before.cell == after.cell), best[i][j + 1], best[i + 1][j]
            )
    pairs, i, j = [], len(olds), len(news)
    while i and j:
        if best[i][j] == best[i][j - 1]:
            j -= 1
        elif best[i][j] == best[i - 1][j]:
            i -= 1
        else:
            i, j = i - 1, j - 1
            pairs.append((olds[i], news[j]))
    return pairs


def _words(item: Item) -> set[str]:
    return set(re.findall(r"\w+|\S", item.text[: _MAX_WORDS * 10].casefold())[:_MAX_WORDS])
