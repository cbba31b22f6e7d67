"""How large a spreadsheet can be, and how much one request can do to it."""

from soundstage_replicas.services.google.common.errors import invalid_argument

# Google's own.
MAX_GRID_CELLS = 10_000_000
MAX_CELL_CHARACTERS = 50_000
MAX_TITLE_CHARACTERS = 100

# Ours, since each cell is a row of the journal.
MAX_FILLED_CELLS = 200_000
MAX_SHEETS = 200
MAX_OBJECTS = 5000

READS_A_WRITE = 10  # as many cost the same
READS_A_PART = 100  # what a request of a batch, or a range that is named, costs by itself
MAX_WRITES = 300_000
MAX_CHARACTERS = 50_000_000  # that a request writes or gives, since a short one can name a long text many times


class Work:
    """What one request has done so far."""

    def __init__(self) -> None:
        self._reads = self._characters = 0

    def read(self, cells: int) -> None:
        self.expect(cells)
        self._reads += cells

    def write(self, cells: int) -> None:
        self.read(cells * READS_A_WRITE)

    def text(self, characters: int) -> None:
        self._characters += characters
        if self._characters > MAX_CHARACTERS:
            raise invalid_argument(f"The request is too large: one can write or read {MAX_CHARACTERS} characters.")

    def expect(self, reads: int = 0, *, writes: int = 0) -> None:
        """Refuse now what would be refused part of the way through."""
        if self._reads + reads + writes * READS_A_WRITE > MAX_WRITES * READS_A_WRITE:
            raise invalid_argument(
                f"The request is too large: one can write {MAX_WRITES} cells, or read {READS_A_WRITE} times as many."
            )
