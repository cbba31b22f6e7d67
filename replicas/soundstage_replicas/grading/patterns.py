"""A spec's regexes. They run on the event loop against an agent's text, so their size and time are bounded."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from typing import Any

import regex

from soundstage_replicas.errors import BadInput

MAX_SECONDS = 1.0
MAX_CHARACTERS = 10_000
MAX_REPEATS = 100_000

_seconds_left: ContextVar[list[float]] = ContextVar("seconds_left")


class CostlyRegex(BadInput):
    """Whether the regex matches is unknown, so this must never be read as a match, nor as a miss."""


@contextmanager
def sharing_time() -> Iterator[None]:
    """The searches inside have MAX_SECONDS between them."""
    token = _seconds_left.set([MAX_SECONDS])
    try:
        yield
    finally:
        _seconds_left.reset(token)


def search(pattern: str, text: str) -> bool:
    compiled, left, start = compile_pattern(pattern), _seconds_left.get([MAX_SECONDS]), time.thread_time()
    try:
        # `concurrent=False` keeps the GIL, since the library's timer counts every thread of the process.
        return compiled.search(text, timeout=max(left[0], 0), concurrent=False) is not None
    except (TimeoutError, MemoryError):
        raise CostlyRegex(f"the regex {pattern[:100]!r} ran past the limit of {MAX_SECONDS:g} s") from None
    finally:
        left[0] -= time.thread_time() - start


@lru_cache(maxsize=512)
def compile_pattern(pattern: str) -> "regex.Pattern[str]":
    if len(pattern) > MAX_CHARACTERS:
        raise CostlyRegex(f"the regex {pattern[:100]!r} is longer than the limit of {MAX_CHARACTERS:,} characters")
    try:
        # The syntax is that of `re`, whose parser has no public name.
        if _size(re._parser.parse(pattern).data) > MAX_REPEATS:  # type: ignore[attr-defined]
            raise CostlyRegex(f"the regex {pattern[:100]!r} has more than the limit of {MAX_REPEATS:,} repeats")
        return regex.compile(pattern)
    except (re.error, regex.error, OverflowError, ValueError) as error:
        raise BadInput(f"invalid regex {pattern!r}: {error}") from None
    except RecursionError:
        raise CostlyRegex(f"the regex {pattern[:100]!r} is nested too deeply") from None


def _size(node: Any) -> int:
    """The `regex` package writes out each repeat's least count when it compiles, which no timeout covers."""
    node = getattr(node, "data", node)
    if not isinstance(node, list | tuple):
        return 0
    if isinstance(node, tuple) and getattr(node[0], "name", "").endswith("_REPEAT"):
        least, _, repeated = node[1]
        return (int(least) + 1) * _size(repeated)
    return max(1, sum(map(_size, node)))
