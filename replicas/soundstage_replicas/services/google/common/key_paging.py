"""Pages that each start after the sort key that ended the last, so that a deletion skips nothing."""

from collections.abc import Mapping
from typing import TypeVar

Item = TypeVar("Item")


def page_after(
    items: Mapping[str, Item], last_key: str | None, size: int, *, is_descending: bool = False
) -> tuple[list[Item], str | None]:
    """Up to `size` of the `items`, which are given by sort key, and the key at which they end if more follow."""
    keys = sorted(items, reverse=is_descending)
    if last_key is not None:
        keys = [it for it in keys if (it < last_key if is_descending else it > last_key)]
    return [items[it] for it in keys[:size]], keys[size - 1] if len(keys) > size else None
