"""Errors for the people who use Soundstage. An agent gets the vendor's errors instead: see wire/http.py."""

from collections.abc import Iterable
from difflib import get_close_matches


class SoundstageError(Exception):
    """A failure whose message says what went wrong, fit to show without a traceback."""


class BadInput(SoundstageError):
    """A seed, spec or argument was refused."""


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
