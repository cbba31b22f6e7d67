"""Reading what belongs to a whole page of rows in one query."""

import json
from collections import defaultdict
from collections.abc import Iterable

from soundstage_replicas.plugin import Row
from soundstage_replicas.services.slack.schema import Call

AMONG = "IN (SELECT value FROM json_each(?))"


def related(call: Call, table: str, column: str, keys: Iterable[str]) -> defaultdict[str, list[Row]]:
    """By key, the rows that have it in this column, oldest first."""
    found = defaultdict(list)
    for row in call.db.select(table, f"WHERE {column} {AMONG} ORDER BY rowid", json.dumps(list(keys))):
        found[row[column]].append(row)
    return found


def by_key(call: Call, table: str, column: str, keys: Iterable[str]) -> dict[str, Row]:
    return {key: rows[0] for key, rows in related(call, table, column, keys).items()}
