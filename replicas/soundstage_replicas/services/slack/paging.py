"""Slack's two ways to page: by cursor and by number."""

from collections.abc import Sequence
from typing import TypeVar

from soundstage_replicas.services.slack.api import Args, Integer
from soundstage_replicas.services.slack.errors import SlackError
from soundstage_replicas.services.slack.schema import Call
from soundstage_replicas.store.database import Row
from soundstage_replicas.wire.http import Json
from soundstage_replicas.wire.paging import decode_cursor, encode_cursor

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
        parameters = (*parameters, decode_cursor(key, cursor))
    order = f"ORDER BY {key} {'DESC' if descending else 'ASC'} LIMIT ?"
    rows = call.db.select(table, f"WHERE {where} {order}", *parameters, size + 1)
    return rows[:size], encode_cursor(key, rows[size][key]) if len(rows) > size else ""


def next_page(cursor: str) -> Json:
    return {"response_metadata": {"next_cursor": cursor}}


def numbered_page(items: Sequence[Item], args: Numbered, default: int, most: int) -> tuple[list[Item], Json]:
    """A page of the items, and Slack's `paging` object for it."""
    count = min(args.count, most) if args.count > 0 else default
    page = max(args.page, 1)
    paging = {"count": count, "total": len(items), "page": page, "pages": -(-len(items) // count)}
    return list(items[(page - 1) * count : page * count]), paging
