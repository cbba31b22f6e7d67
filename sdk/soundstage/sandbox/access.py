"""What the user has asked for a command to be given, beyond the defaults."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple, Self

from soundstage_replicas.errors import BadInput

Command = Sequence[str | os.PathLike[str]]
Paths = Sequence[str | os.PathLike[str]]

UNSEALED = "SOUNDSTAGE_UNSEALED"


class Role(Enum):
    COMMAND = auto()  # the user's own program
    EXECUTOR = auto()  # a model's code
    SOLUTION = auto()  # a task's, from which no answer is hidden


class Share(NamedTuple):
    path: str
    writable: bool

    @classmethod
    def parse(cls, given: str | os.PathLike[str]) -> Self:
        """`PATH`, `PATH:ro` or `PATH:rw`."""
        text = os.fspath(given)
        path = os.path.abspath(os.path.expanduser(text[:-3] if text.endswith((":ro", ":rw")) else text))
        if not os.path.exists(path):
            raise BadInput(f"cannot share {path}: it does not exist")
        if os.path.realpath(path) == "/":
            raise BadInput("cannot share the whole machine: name the folders that the command needs")
        return cls(path, text.endswith(":rw"))

    def __str__(self) -> str:
        return f"{self.path}:rw" if self.writable else self.path


@dataclass(frozen=True)
class Access:
    role: Role = Role.COMMAND
    allow: Sequence[str] = ()
    share: Paths = ()
    hide: Paths = ()
    variables: Mapping[str, str] = field(default_factory=dict)
    sealed: bool | None = None

    def __post_init__(self) -> None:
        for name in "allow", "share", "hide":
            if isinstance(getattr(self, name), str | os.PathLike):
                raise BadInput(f"{name} takes a list, such as [{os.fspath(getattr(self, name))!r}]")

    @property
    def shares(self) -> list[Share]:
        return list(map(Share.parse, self.share))


def wants_seal(sealed: bool | None) -> bool:
    """None means yes, unless the user has set SOUNDSTAGE_UNSEALED."""
    return os.environ.get(UNSEALED, "").lower() in ("", "0", "false", "no", "off") if sealed is None else sealed
