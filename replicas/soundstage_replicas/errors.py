"""Errors for the people who use Soundstage. An agent gets the vendor's errors instead: see wire/http.py."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import Self


class SoundstageError(Exception):
    """A failure whose message says what went wrong, fit to show without a traceback."""


class BadInput(SoundstageError):
    """A seed, spec or argument was refused, and the message says why.

    Attributes:
        place: The keys and indexes that lead to the fault, if it is in a document.
        culprit: The name or text at that place which is wrong, if one is.
    """

    def __init__(self, message: str, *, place: Sequence[str | int] = (), culprit: str | None = None) -> None:
        super().__init__(message)
        self.place = tuple(place)
        self.culprit = culprit

    @classmethod
    def unknown(cls, kind: str, name: object, known: Iterable[str], advice: str = "") -> Self:
        """Say that `name` is no `kind`, suggest the nearest of the `known` ones, and add any `advice`."""
        return cls(unknown_name(kind, name, known) + (advice and f". {advice}"), culprit=str(name))

    def at(self, key: str, *index: int) -> Self:
        """The same refusal, as seen from the mapping that holds it under `key`, or in a list there at `index`."""
        label = f"{key}{''.join(f'[{it}]' for it in index)}"
        return type(self)(f"{label}: {self}", place=(key, *index, *self.place), culprit=self.culprit)


class MissingService(BadInput):
    """A service is needed whose plug-in is not installed, is broken or is there twice."""


class NoReplica(BadInput):
    """No service of an environment answers for a URL."""


class NotFound(SoundstageError):
    """An environment, run or task does not exist, or no longer does."""


class Expired(NotFound):
    """An environment has passed its lifetime."""


class Unreachable(SoundstageError):
    """No Soundstage server answered at the URL."""


class KeyRefused(SoundstageError):
    """The server wants another API key."""


class TimedOut(SoundstageError, TimeoutError):
    """An environment did not settle, or a bot did not become ready, in the time given."""


class StorageFailed(SoundstageError):
    """The data folder cannot be written to, or a file in it is damaged, so the request had no effect."""


class ProviderError(SoundstageError):
    """A model's provider gave no answer. An agent that is a function raises it to say that the fault is not its own."""


class Unscored(SoundstageError):
    """A run has no verdict, because something that is not the agent's fault cut it short."""


class LimitReached(SoundstageError):
    """An environment has as many steps, or a server as many environments, as it may."""


class MissingExtra(SoundstageError, ImportError):
    """A feature needs a package that is not installed."""


def unknown_name(kind: str, name: object, known: Iterable[str]) -> str:
    """Say that `name` is no `kind`, and suggest the nearest one."""
    nearest = get_close_matches(str(name), sorted(known), n=1, cutoff=0)
    return f"unknown {kind} {name!r}" + (f"; the nearest is {nearest[0]!r}" if nearest else "")


def taken_name(kind: str, name: str) -> str:
    """Say that storing under `name` would lose what is there."""
    return (
        f"the {kind} {name!r} exists already, with other content. "
        "Choose another name, or pass --replace (`replace=True` in code) to lose that one"
    )
