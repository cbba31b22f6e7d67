"""Building the database that a seed describes, or else listing all that is wrong with it."""

import sqlite3
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, FiniteFloat, StrictBool, StringConstraints, TypeAdapter, ValidationError

from soundstage_replicas.errors import BadInput, refuse_any
from soundstage_replicas.store.contents import Contents
from soundstage_replicas.store.database import Database
from soundstage_replicas.store.schema import Schema, Table
from soundstage_replicas.store.seed import Attachments, Content, Seed, rows_of
from soundstage_replicas.store.values import parse_time
from soundstage_replicas.wire.http import Json

_NEIGHBOURS = 100  # in sorted order, the keys on each side among which the nearest is sought
_SCALARS: dict[str, TypeAdapter[Any]] = {
    "TEXT": TypeAdapter(Annotated[str, StringConstraints(pattern=r"^[^\x00]*$")]),
    "INTEGER": TypeAdapter(Annotated[int, Field(ge=-(2**63), lt=2**63)]),
    "REAL": TypeAdapter(FiniteFloat),
    "BOOL_INT": TypeAdapter(StrictBool),
}


def build_database(
    seed: Seed,
    schema: Schema,
    contents: Contents,
    attached: Attachments = Path(),
    other_problems: Callable[[Database], Iterator[BadInput]] = lambda db: iter(()),
) -> Database:
    """Check a seed and load its rows. Each content in `seed` is stored, and replaced by its hash.

    `other_problems` is a generator, which runs once the rows are in.
    """
    loader = _Loader(seed, schema, contents, attached)
    loader.db.begin()
    refuse_any(chain(seed._problems, loader.load(), loader.broken_references(), other_problems(loader.db)))
    schema.on_seed(loader.db, contents, seed.now)
    loader.db.commit()
    return loader.db


class _Loader:
    """Goes on past a problem, without reporting what only follows from it."""

    def __init__(self, seed: Seed, schema: Schema, contents: Contents, attached: Attachments) -> None:
        self.db = Database(schema)
        self._seed, self._tables, self._contents, self._attached = seed, schema.tables, contents, attached
        self._indexes: dict[tuple[str, int], int] = {}  # in the seed, by table and rowid
        self._left_out: list[tuple[str, int, Json]] = []
        # What the rows that could not be loaded hold, by table. None stands for a table that is unknown.
        self._maybe_keys: dict[str | None, set[str]] = defaultdict(set)

    def load(self) -> Iterator[BadInput]:
        for name in self._seed.tables:
            if name not in self._tables:
                yield BadInput(str(BadInput.unknown("table", name, self._tables)), place=["tables", name])
        for name, index, row in rows_of(self._seed):
            if name in self._tables:
                yield from (_in_row(it, name, index) for it in self._load_row(self._tables[name], index, row))
            else:
                self._maybe_keys[None].update(map(str, row.values()))

    def _load_row(self, table: Table, index: int, row: Json) -> list[BadInput]:
        values, problems = self._values(table, row)
        try:
            if not values or (problems and not values.keys() >= set(table.key)):  # SQLite would take a null key
                raise ValueError("the row is empty")
            stored = self.db.insert(table.name, **values)
        except (sqlite3.IntegrityError, ValueError, OverflowError) as error:
            self._left_out.append((table.name, index, values))
            self._maybe_keys[table.name].update(map(str, row.values()))
            follows_from_others = problems and not str(error).startswith("UNIQUE")
            return problems if follows_from_others else [*problems, BadInput(str(error))]
        self._indexes[table.name, stored.rowid] = index
        if not problems and (complete := self.db.schema.on_seed_row.get(table.name)):
            try:
                self.db.update(stored, **complete(stored, self._contents))
            except BadInput as error:
                return [error]
            except (sqlite3.IntegrityError, ValueError, OverflowError) as error:
                return [BadInput(str(error))]
        return problems

    def _values(self, table: Table, row: Json) -> tuple[Json, list[BadInput]]:
        values, problems, misspelt = {}, [], []
        for name, value in row.items():
            if name not in table.columns:
                problems.append(BadInput.unknown("column", name, table.columns))
                misspelt += get_close_matches(name, table.columns, n=1)
            elif value is not None:
                try:
                    values[name] = _column_value(table.columns[name].type, value, self._contents, self._attached)
                except BadInput as error:
                    problems.append(error.at(name))
                    continue
                if table.columns[name].type == "CONTENT_TEXT":
                    row[name] = values[name] and {"sha256": values[name]}
        for name, column in table.columns.items():
            if column.required and row.get(name) is None and name not in misspelt:
                problems.append(BadInput(f"the column {name!r} is required"))
        return values, problems

    def broken_references(self) -> Iterator[BadInput]:
        keys_of = cache(self._sorted_keys)
        for name, index, column, parent, value in self._suspect_references():
            if not any(str(value) in self._maybe_keys[it] for it in (parent, None)):
                at = bisect(keys_of(parent), str(value))
                near = keys_of(parent)[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS]
                yield _in_row(BadInput.unknown(f"{parent} row", value, near).at(column), name, index)

    def _suspect_references(self) -> Iterator[tuple[str, int, str, str, object]]:
        """The table, index, column, parent and value of each that leads to no loaded row."""
        for name, rowid, parent, link in self.db.query("PRAGMA foreign_key_check"):
            column = self.db.value('SELECT "from" FROM pragma_foreign_key_list(?) WHERE id = ?', name, link)
            (row,) = self.db.select(name, "WHERE rowid = ?", rowid)
            yield name, self._indexes[name, rowid], column, parent, row[column]
        for name, index, values in self._left_out:
            for it in self._tables[name].references:
                key = self._tables[it.parent].key[0]
                if it.column in values and not self.db.first(it.parent, **{key: values[it.column]}):
                    yield name, index, it.column, it.parent, values[it.column]

    def _sorted_keys(self, table: str) -> list[str]:
        return sorted(str(it[self._tables[table].key[0]]) for it in self.db.find(table))


def _in_row(problem: BadInput, table: str, index: int) -> BadInput:
    return problem.prefixed(lambda _: f"{table}[{index}]", ("tables", table, index))


def _column_value(column_type: str, value: Any, contents: Contents, attached: Attachments) -> Any:
    try:
        match column_type:
            case "JSON_TEXT":
                return value
            case "TIME_TEXT":
                return parse_time(_SCALARS["TEXT"].validate_python(value))
            case "CONTENT_TEXT":
                return Content.parse(value).store(contents, attached)
            case _:
                return _SCALARS[column_type].validate_python(value)
    except ValidationError as error:
        raise BadInput(f"{error.errors()[0]['msg']}, not {value!r:.80}") from None
    except (ValueError, OSError) as error:
        raise BadInput(str(error)) from None
