"""Keeping something in a list by key, for as long as it is open."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

Key = TypeVar("Key")
Member = TypeVar("Member")

_LISTING = threading.Lock()  # sandboxes come and go on threads of their own


@contextmanager
def listed(lists: dict[Key, list[Member]], key: Key, member: Member) -> Iterator[None]:
    """During the block, `member` is in the list that `lists` has under `key`. No empty list is left behind."""
    with _LISTING:
        members = lists.setdefault(key, [])
        members.append(member)
    try:
        yield
    finally:
        with _LISTING:
            members.remove(member)
            if not members:
                del lists[key]
