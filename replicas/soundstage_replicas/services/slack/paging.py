"""Slack's two ways to page: by cursor and by number."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from soundstage_replicas.plugin import Json, Malformed, Row, decode_cursor, encode_cursor
from soundstage_replicas.services.slack.api import Args, Integer
from soundstage_replicas.services.slack.errors import SlackError
from soundstage_replicas.services.slack.schema import Call

MAX_LIMIT = 1000

Item = TypeVar("Item")


class Paged(Args):
    cursor: str = ""
    limit: Integer = 0

    def size(self, default: int = 100) -> int:
        if self.limit < 0:
            raise SlackError("invalid_limit")
        return min(self.limit, MAX_LIMIT) or default


class Numbered(Args):
    count: Integer = 0
    page: Integer = 1


def cursor_page(
    call: Call, table: str, key: str, where: str, *parameters: object, cursor: str, size: int, descending: bool = False
) -> tuple[list[Row], str]:
    """A page of rows in the order of a unique column, and the next cursor, which is empty at the end."""
    if cursor:
        where = f"({where}) AND {key} {'<=' if descending else '>='} ?"
        parameters = (*parameters, position_in(key, cursor))
    order = f"ORDER BY {key} {'DESC' if descending else 'ASC'} LIMIT ?"
    rows = call.db.select(table, f"WHERE {where} {order}", *parameters, size + 1)
    return rows[:size], encode_cursor(key, rows[size][key]) if len(rows) > size else ""


def page_by_key(
    kind: str, items: Sequence[Item], key: Callable[[Item], str], cursor: str | None, limit: int
) -> tuple[list[Item], str | None]:
    """The cursor holds a key and not an offset, so writes between two pages neither skip nor repeat an item."""
    start = position_in(kind, cursor) if cursor else ""
    rest = sorted((item for item in items if key(item) >= start), key=key)
    return rest[:limit], encode_cursor(kind, key(rest[limit])) if len(rest) > limit else None


def position_in(kind: str, cursor: str) -> str:
    try:
        return decode_cursor(kind, cursor)
    except Malformed:
        raise SlackError("invalid_cursor") from None


def next_page(cursor: str) -> Json:
    return {"response_metadata": {"next_cursor": cursor}}


def numbered_page(items: Sequence[Item], args: Numbered, default: int, most: int) -> tuple[list[Item], Json]:
    """A page of the items, and Slack's `paging` object for it."""
    count = min(args.count, most) if args.count > 0 else default
    page = max(args.page, 1)
    paging = {"count": count, "total": len(items), "page": page, "pages": -(-len(items) // count)}
    return list(items[(page - 1) * count : page * count]), paging
