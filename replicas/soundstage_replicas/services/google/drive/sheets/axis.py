"""The order of a sheet's rows, or of its columns. Each has a key for life, by which its cells are stored."""

from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import accumulate, chain

Run = tuple[int, int]  # the first of some keys that follow each other, and how many


class Axis:
    """It never changes. `unused` is the key that the next new row gets, so that no key is given twice."""

    def __init__(self, runs: Iterable[Run], unused: int) -> None:
        self._runs: list[Run] = []
        self._unused = unused
        for first, count in runs:
            if self._runs and sum(self._runs[-1]) == first:
                self._runs[-1] = self._runs[-1][0], self._runs[-1][1] + count
            elif count:
                self._runs.append((first, count))
        self._starts = list(accumulate((count for _, count in self._runs), initial=0))

    @classmethod
    def of(cls, count: int) -> "Axis":
        return cls([(0, count)], count)

    def __len__(self) -> int:
        return self._starts[-1]

    def __str__(self) -> str:
        return f"{self._unused};{','.join(f'{first}+{count}' for first, count in self._runs)}"

    def key(self, position: int) -> int:
        run = bisect_right(self._starts, position) - 1
        return self._runs[run][0] + position - self._starts[run]

    def position(self, key: int) -> int | None:
        first, count, start = self._by_key[bisect_right(self._by_key, (key, self._unused + 1)) - 1]
        return start + key - first if first <= key < first + count else None

    @cached_property
    def _by_key(self) -> list[tuple[int, int, int]]:
        return sorted((*run, start) for run, start in zip(self._runs, self._starts, strict=False))

    def runs(self, start: int, end: int) -> list[Run]:
        found, end = [], min(end, len(self))
        for run in range(bisect_right(self._starts, start) - 1, bisect_right(self._starts, end - 1)):
            low, high = max(start, self._starts[run]), min(end, self._starts[min(run + 1, len(self._runs))])
            if low < high:
                found.append((self._runs[run][0] + low - self._starts[run], high - low))
        return found

    def keys(self, start: int, end: int) -> list[int]:
        return list(chain.from_iterable(range(first, first + count) for first, count in self.runs(start, end)))

    def inserted(self, start: int, count: int) -> "Axis":
        return self._spliced(start, start, [(self._unused, count)], count)

    def deleted(self, start: int, end: int) -> "Axis":
        return self._spliced(start, end, [])

    def moved(self, start: int, end: int, to: int) -> "Axis":
        """`to` is where they then start."""
        return self.deleted(start, end)._spliced(to, to, self.runs(start, end))

    def reordered(self, start: int, sources: list[int]) -> "Axis":
        """From `start` on, it has those that were at the `sources`."""
        return self._spliced(start, start + len(sources), [(self.key(it), 1) for it in sources])

    def _spliced(self, start: int, end: int, runs: list[Run], new: int = 0) -> "Axis":
        return Axis([*self.runs(0, start), *runs, *self.runs(end, len(self))], self._unused + new)


@lru_cache(maxsize=64)  # that of a sorted sheet is long
def parse_axis(text: str) -> Axis:
    unused, _, runs = text.partition(";")
    pairs = (it.partition("+") for it in runs.split(","))
    return Axis(((int(first), int(count)) for first, _, count in pairs), int(unused))
