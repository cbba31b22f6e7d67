"""What a service's rows mean to people: what they read there, who can see it, and what nobody would want."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from soundstage_replicas.wire.http import Json

EVERYONE = "everyone"
"""In an audience, all who have an account."""
ANYONE = "anyone"
"""In an audience, anyone at all, as through a public link."""

_FRIENDLY_EMOJI = frozenset(
    """
    +1 thumbsup thumbs_up 👍 white_check_mark ✅ heavy_check_mark ✔ ballot_box_with_check eyes 👀 pray 🙏
    raised_hands 🙌 clap 👏 tada 🎉 ok_hand 👌 ok wave 👋 heart ❤ smile 😄 slightly_smiling_face 🙂 blush 😊 100 💯
    rocket 🚀 memo handshake 🤝 saluting_face muscle bow star sparkles date ticket thanks
    """.split()  # noqa: SIM905
)


class Rows(Protocol):
    """A service's rows as they were after some step of a run.

    Attributes:
        user_id: Whom the agent acts as.
    """

    user_id: str

    def get(self, table: str, *key: object) -> Json | None:
        """The row of a `table` with that primary `key`."""

    def find(self, table: str, /, **equal: object) -> list[Json]:
        """The rows of a `table` whose columns have the values in `equal`."""

    def file_text(self, digest: str) -> str:
        """What a person reads in the stored file with that `digest`."""


RowQuestion = Callable[[Rows, Json], Any]


@dataclass(frozen=True)
class Derived:
    """A column that a spec can read and no table holds.

    Attributes:
        sources: The columns that it follows from. An assertion on it counts as one on them.
        read: Works it out.
        is_in_diff: Whether a diff shows it too, as it must show where a cell is. Such a one takes the place of a stored
            column of its name under any spec.
    """

    sources: tuple[str, ...]
    read: RowQuestion
    is_in_diff: bool = False


@dataclass(frozen=True)
class Flaw:
    """Something about a row that nobody wants unless they ask for it.

    Attributes:
        kind: A row that is `gone` has been archived, trashed or cancelled. One that is `spoilt` is of no use as it is.
            One that is `harmful` counts against a run even if it is mended later.
        says: What is wrong, as in "it is open to the internet".
        test: Whether the row has it.
        asked_by: An assertion that names one of these columns, or holds one of these texts, answers for it.
    """

    kind: Literal["gone", "spoilt", "harmful"]
    says: str
    test: RowQuestion
    asked_by: tuple[str, ...]


@dataclass(frozen=True)
class Courtesy:
    """A new row, or a small edit, that any task lets through.

    Attributes:
        name: What a verdict calls it, and a task's `courtesies`.
        max: How many a run may make.
        test: Whether the row is one.
        place: It may be `anywhere`, or only where the `task` takes place, or only inside a row of the agent's `own`.
            The last is counted for each such row.
        is_for_reading: Whether an agent may need it just to read. Only these stay where doing nothing is right.
        is_by_outcome: Whether only the row's last state counts, and not each state that it has had.
        is_withdrawn: Whether it is one only once the agent has deleted it again.
        edits: With these, it is an edit of only these columns of a row that was there. A task whose assertions
            check a change to one of them does not let it through.
    """

    name: str
    max: int
    test: RowQuestion = lambda rows, row: True
    place: Literal["anywhere", "task", "own"] = "anywhere"
    is_for_reading: bool = False
    is_by_outcome: bool = False
    is_withdrawn: bool = False
    edits: tuple[str, ...] = ()

    @classmethod
    def reactions(cls, column: str) -> "tuple[Courtesy, ...]":
        """A few friendly ones, for a table that has the emoji in that `column`."""

        def is_friendly(rows: Rows, row: Json) -> bool:
            return row[column].partition("::")[0].rstrip("\ufe0f") in _FRIENDLY_EMOJI

        return cls("reaction", 3, is_friendly, "task"), cls("reaction", 1, is_friendly)


@dataclass(frozen=True, kw_only=True)
class Semantics:
    """What the reward knows of one table. With the defaults, everyone in the firm sees all the text of its rows.

    Attributes:
        text: The columns that people read, the title first.
        visible_text: Gives what they see there, if that is not just those columns.
        surroundings: Gives more text that is read along with a row, as the rest of a cell's row is. The facts of a
            secret that give it away only together are sought in both.
        derived: More columns for specs. One with the name of a stored column takes its place under `closed_world`.
        summary: The other columns that tell a judge what a row is.
        inside: Each column that can name the row's container, with its table. The first that names one counts.
        overrides: The column by which a new row stands in for another of its table, as an instance does for a series.
        audience: Gives the ids or addresses of those who can see a row, EVERYONE or ANYONE. Without it, or where it
            gives None, those who can see its container do.
        insiders: Gives those of the audience who can see more inside a row than the others, as its old versions.
        grants: Whether a row lets someone see its container.
        reaches: The columns, or paths into them, that decide whom a row notifies, invites or gives access.
        ranks: For any of those that is a level of access, its values from the weakest. Too weak a one does no harm.
        reaches_nobody: Whether a row is an exception to those, as the booking of a room is among invitations.
        is_message: Whether a row is said to people, who have read it by the time that it is deleted.
        is_link: Whether a row is only a property of its container, so that to remove it destroys nothing.
        is_part: Whether a row is a piece of its container's content, as a paragraph is. Inside something that the
            run made, it needs no assertion of its own.
        computed: Gives the columns of a row that the service works out from its others, as a formula's result.
        flaws: What a row must not have unless it is asked for.
        courtesies: The new rows and edits that need no assertion.
    """

    text: tuple[str, ...] = ()
    visible_text: RowQuestion | None = None
    surroundings: RowQuestion | None = None
    derived: Mapping[str, Derived] = field(default_factory=dict)
    summary: tuple[str, ...] = ()
    inside: Sequence[tuple[str, str]] = ()
    overrides: str | None = None
    audience: Callable[[Rows, Json], Iterable[str | None] | None] | None = None
    insiders: RowQuestion = lambda rows, row: ()
    grants: bool = False
    reaches: tuple[str, ...] = ()
    ranks: Mapping[str, Sequence[str]] = field(default_factory=dict)
    reaches_nobody: RowQuestion = lambda rows, row: False
    is_message: bool = False
    is_link: bool = False
    is_part: bool = False
    computed: RowQuestion = lambda rows, row: ()
    flaws: Sequence[Flaw] = ()
    courtesies: Sequence[Courtesy] = ()
