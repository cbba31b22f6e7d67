"""Telling the user what the sandbox did. A bench would repeat it for every run, so each thing is said once."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

logger = logging.getLogger("soundstage.sandbox")


@lru_cache(maxsize=1024)
def notify(message: str) -> None:
    """Whatever an agent wrote in it cannot drive the terminal."""
    logger.warning("%s", "".join(it if it.isprintable() else ascii(it)[1:-1] for it in message))


@contextmanager
def held_back() -> Iterator[list[str]]:
    """Collects them instead, for a worker to pass to its parent."""
    said: list[str] = []

    def hold(record: logging.LogRecord) -> bool:
        said.append(record.getMessage())
        return False

    logger.addFilter(hold)
    try:
        yield said
    finally:
        logger.removeFilter(hold)
