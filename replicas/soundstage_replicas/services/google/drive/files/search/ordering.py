"""The order of a list of files. A page starts after the keys that ended the last, so a change skips nothing."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from soundstage_replicas.plugin import Malformed, parse_json
from soundstage_replicas.services.google.drive.files.errors import invalid_value
from soundstage_replicas.services.google.drive.files.search.terms import SHARED_WITH_ME_AT, SIZE, STARRED
from soundstage_replicas.services.google.drive.files.views import MODIFIED_BY_ME, VIEWED_BY_ME
from soundstage_replicas.services.google.drive.kinds import FOLDER

Keys = tuple[str, ...]  # of one file. The last is its rowid


class Key(NamedTuple):
    sql: str
    is_descending: bool = False
    fold: Callable[[str], str] = str


def _natural(name: str) -> str:
    return re.sub(r"[0-9]+", lambda it: it[0].zfill(20), name.casefold())


_NAME = "substr(name, 1, 200)"  # it goes into a page's token
_KEYS = {
    "createdTime": Key("created_at"),
    "folder": Key(f"mime_type != '{FOLDER}'"),
    "modifiedByMeTime": Key(MODIFIED_BY_ME),
    "modifiedTime": Key("modified_at"),
    "name": Key(_NAME, fold=str.casefold),
    "name_natural": Key(_NAME, fold=_natural),
    "quotaBytesUsed": Key(f"printf('%020d', {SIZE})"),
    "recency": Key(f"max(created_at, modified_at, coalesce({VIEWED_BY_ME}, ''), coalesce({SHARED_WITH_ME_AT}, ''))"),
    "sharedWithMeTime": Key(SHARED_WITH_ME_AT),
    "starred": Key(f"NOT ({STARRED})"),
    "viewedByMeTime": Key(VIEWED_BY_ME),
}
NEWEST_FIRST = "modifiedTime desc"


def parse_order(order_by: str) -> list[Key]:
    keys: dict[str, Key] = {}
    for written in order_by.split(","):
        name, *direction = written.split() or [""]
        if name not in _KEYS or (direction := [it.lower() for it in direction]) not in ([], ["asc"], ["desc"]):
            raise invalid_value("orderBy")
        keys.setdefault(name, _KEYS[name]._replace(is_descending=direction == ["desc"]))
    return [*keys.values(), Key("printf('%020d', rowid)", [*keys.values()][-1].is_descending)]


def columns(order: Sequence[Key]) -> str:
    return ", ".join(f"CAST(coalesce({it.sql}, '') AS TEXT)" for it in order)


def after(order: Sequence[Key], rows: list[Keys], position: str | None) -> list[Keys]:
    """The `rows`, which have the `columns`, in order. `position` is the JSON of one that an earlier page ended with."""
    last = None if position is None else _parse_position(position, len(order))
    rows = [*(it for it in rows if it != last), *filter(None, [last])]
    for number, key in reversed(list(enumerate(order))):
        rows.sort(key=lambda it: key.fold(it[number]), reverse=key.is_descending)
    return rows[rows.index(last) + 1 :] if last else rows


def _parse_position(position: str, length: int) -> Keys:
    with suppress(Malformed):
        keys = parse_json(position.encode())
        if isinstance(keys, list) and len(keys) == length and all(isinstance(it, str) for it in keys):
            return tuple(keys)
    raise invalid_value("pageToken")
