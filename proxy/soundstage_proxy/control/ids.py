"""Ids as callers write them."""

from functools import lru_cache
from uuid import UUID

from soundstage_replicas.errors import BadInput


@lru_cache(maxsize=1024)  # an episode names its environment and its run again and again
def as_uuid(text: str) -> str | None:
    """A UUID, given with or without its dashes, in its usual form."""
    try:
        return str(UUID(text))
    except ValueError:
        return None


def parse_id(kind: str, text: str) -> str:
    if parsed := as_uuid(text):
        return parsed
    raise BadInput(f"invalid {kind} id")


def environment_id(text: str) -> str:
    return parse_id("environment", text).replace("-", "")
