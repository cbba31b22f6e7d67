"""A query under construction."""

from itertools import count
from typing import Any

from pydantic_core import to_json

from soundstage_replicas.plugin import Row
from soundstage_replicas.services.linear.model.entity import Entity
from soundstage_replicas.services.linear.schema import Call


def on_row(sql: str, row: str, parent: str = "") -> str:
    """An entity's SQL, with `@` and `^` standing for these aliases."""
    return sql.replace("@", row).replace("^", parent)


class Query:
    def __init__(self, call: Call, **parameters: Any) -> None:
        self.call = call
        self._parameters: dict[str, Any] = {"me": call.user_id, "now": call.now, **parameters}
        self._subqueries: list[str] = []
        self._numbers = count()

    def alias(self) -> str:
        return f"t{next(self._numbers)}"

    def bind(self, value: Any) -> str:
        name = f"p{next(self._numbers)}"
        self._parameters[name] = value
        return f":{name}"

    def bind_list(self, values: list[Any]) -> str:
        return f"(SELECT value FROM json_each({self.bind(to_json(values).decode())}))"

    def ids_where(self, entity: Entity, condition: str) -> str:
        """The name of a set of ids, to use after IN. It is computed once, however deep the filter that uses it."""
        name = self.alias()
        where = on_row(f"{entity.shown} AND {condition}", f"{name}_row")
        self._subqueries.append(f"{name} AS (SELECT id FROM {entity.table} {name}_row WHERE {where})")
        return name

    def run(self, sql: str) -> list[tuple[Any, ...]]:
        prefix = f"WITH {', '.join(self._subqueries)} " if self._subqueries else ""
        return self.call.db.query(prefix + sql, **self._parameters)

    def rows(self, entity: Entity, condition: str) -> list[Row]:
        """The rows that the acting user can see and that meet a plain condition."""
        # Under its own name the table would be shadowed by the subqueries of `shown`.
        where = on_row(f"{entity.shown} AND {condition}", "own")
        clauses = f"WHERE rowid IN (SELECT own.rowid FROM {entity.table} own WHERE {where})"
        return self.call.db.select(entity.table, clauses, **self._parameters)

    def by_id(self, entity: Entity, ids: list[str]) -> dict[str, Row]:
        return {row["id"]: row for row in self.rows(entity, f"@.id IN {self.bind_list(ids)}")} if ids else {}
