"""How much recalculation one request can cause. It is counted, not timed, so a request always ends the same way."""

from soundstage_replicas.plugin import give_way
from soundstage_replicas.services.google.common.errors import GoogleError, invalid_argument

MAX_FORMULAS = 50_000  # recalculated at once
MAX_STEPS = 1_000_000
MAX_ARRAY_CELLS = 1_000_000
MAX_DEPTH = 72  # of calls, those of a LAMBDA included. The library parses as many, and Python's stack holds them
MAX_ROUNDS = 100  # of arrays that read what others have spilled

# A step is one part of a formula, or one element of an array that it computes. These cost as much:
CELLS_A_STEP = 10  # copied
SCANNED_A_STEP = 300  # by the library
CHARACTERS_A_STEP = 40


class Budget:
    def __init__(self) -> None:
        self._steps = 0.0

    def spend(self, steps: float) -> None:
        self.expect(steps)
        before, self._steps = self._steps, self._steps + steps
        if before // 1000 != self._steps // 1000:
            give_way()

    def expect(self, steps: float) -> None:
        """Refuse now what would be refused part of the way through."""
        if self._steps + steps > MAX_STEPS:
            raise over_limit(f"one request can take {MAX_STEPS} steps of calculation")

    def expect_array(self, cells: float) -> None:
        if cells > MAX_ARRAY_CELLS:
            raise over_limit(f"a range or an array can have {MAX_ARRAY_CELLS} cells")

    def make_array(self, cells: float) -> None:
        self.expect_array(cells)
        self.spend(cells / CELLS_A_STEP)


def over_limit(limit: str) -> GoogleError:
    return invalid_argument(f"The formulas are too large to calculate: {limit}.")
