"""A service's tables, read from its DDL, and what the diff needs to know about them.

Besides TEXT, INTEGER and REAL, a column may be declared as:

    BOOL_INT      a boolean
    JSON_TEXT     any JSON value
    TIME_TEXT     an instant, as ISO text in UTC without an offset
    CONTENT_TEXT  the SHA-256 of some bytes in the content store

Each name ends in the word that gives the column its SQLite affinity.
"""

import hashlib
import sqlite3
from collections.abc import Callable, Mapping, Set
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

from soundstage_replicas.store.contents import Contents
from soundstage_replicas.store.display import Display
from soundstage_replicas.store.semantics import Derived, Flaw, Semantics

if TYPE_CHECKING:
    from soundstage_replicas.store.database import Database

COLUMN_TYPES = ("TEXT", "INTEGER", "REAL", "BOOL_INT", "JSON_TEXT", "TIME_TEXT", "CONTENT_TEXT")

RowTest = Callable[[Mapping[str, Any]], bool]


@dataclass(frozen=True)
class Column:
    type: str
    required: bool  # NOT NULL, with no default and no number that SQLite gives it

    @property
    def kind(self) -> str:
        """The type as users see it: text, integer, real, bool, json, time or content."""
        return self.type.partition("_")[0].lower()


@dataclass(frozen=True)
class Reference:
    column: str
    parent: str
    cascades: bool


@dataclass(frozen=True)
class Table:
    name: str
    columns: dict[str, Column]
    key: tuple[str, ...]
    references: tuple[Reference, ...]


@dataclass(frozen=True)
class Schema:
    """A service's tables.

    Attributes:
        ddl: The SQLite statements that make them.
        bookkeeping: Each `table` or `table.column` that is journalled, but no part of any diff.
        bookkeeping_rows: By table, whether a row is bookkeeping although the rest of the table is not.
        stamps: The names of columns that only the service sets. A change to one is always automatic.
        soft_deleted: By table, whether a row that is still stored counts as deleted.
        on_seed_row: By table, a function that each row of a seed goes through. It gives the columns that follow from
            the others, or raises ValueError with what is wrong.
        on_seed: Runs once a sound seed's rows are in, with its time if it gives one. It may add and change rows, or
            raise BadInput.
        semantics: By table, what its rows mean to people. The reward goes by this.
        displays: By table, how its rows are shown in a run's report.
    """

    ddl: str
    bookkeeping: Set[str] = frozenset()
    bookkeeping_rows: Mapping[str, RowTest] = field(default_factory=dict)
    stamps: Set[str] = frozenset()
    soft_deleted: Mapping[str, RowTest] = field(default_factory=dict)
    on_seed_row: Mapping[str, Callable[[Mapping[str, Any], Contents], Mapping[str, Any]]] = field(default_factory=dict)
    on_seed: "Callable[[Database, Contents, datetime | None], None]" = lambda db, contents, now: None
    semantics: Mapping[str, Semantics] = field(default_factory=dict)
    displays: Mapping[str, Display] = field(default_factory=dict)

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.ddl.encode()).hexdigest()[:16]

    @cached_property
    def tables(self) -> dict[str, Table]:
        with closing(sqlite3.connect(":memory:")) as connection:
            connection.executescript(self.ddl)
            names = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
            return {name: _read_table(connection, name) for (name,) in names}

    @cached_property
    def graded(self) -> dict[str, dict[str, Column]]:
        """The tables and columns that diffs show and specs may name."""
        return {
            name: {key: column for key, column in table.columns.items() if f"{name}.{key}" not in self.bookkeeping}
            for name, table in self.tables.items()
            if name not in self.bookkeeping
        }

    @cached_property
    def meanings(self) -> dict[str, Semantics]:
        """The semantics of every graded table, with what was left to the defaults filled in."""
        return {name: self._completed(name, self.semantics.get(name, Semantics())) for name in self.graded}

    @cached_property
    def readable(self) -> dict[str, dict[str, Column]]:
        """The graded columns, and the derived ones."""
        derived = Column("JSON_TEXT", required=False)
        return {name: dict.fromkeys(self.meanings[name].derived, derived) | it for name, it in self.graded.items()}

    def _completed(self, name: str, declared: Semantics) -> Semantics:
        table, flaws = self.tables[name], list(declared.flaws)
        ids = {*table.key, *(it.column for it in table.references), *self.stamps}
        prose = tuple(key for key, it in self.graded[name].items() if it.type == "TEXT" and key not in ids)
        text = declared.text if name in self.semantics else prose
        visible = declared.visible_text or (lambda rows, row: "\n".join(str(row[it]) for it in text if row[it]))
        if (is_deleted := self.soft_deleted.get(name)) and not any(it.kind == "gone" for it in flaws):
            flaws.append(Flaw("gone", "it is deleted", lambda rows, row: is_deleted(row), ()))
        derived = {"visible_text": Derived(text, visible), **declared.derived}
        return replace(declared, text=text, derived=derived, flaws=flaws)

    @cached_property
    def dependants(self) -> dict[str, list[tuple[str, str]]]:
        """By table, the tables and columns whose rows are deleted along with its own."""
        found: dict[str, list[tuple[str, str]]] = {name: [] for name in self.tables}
        for table in self.tables.values():
            for reference in table.references:
                if reference.cascades:
                    found[reference.parent].append((table.name, reference.column))
        return found

    def graded_row(self, table: str, row: Mapping[str, Any] | None) -> dict[str, Any] | None:
        """The `row` of that `table` as a diff shows it, or None if a diff does not."""
        is_bookkeeping = self.bookkeeping_rows.get(table)
        if row is None or table not in self.graded or (is_bookkeeping and is_bookkeeping(row)):
            return None
        return dict(zip(self.graded[table], map(row.get, self.graded[table]), strict=True))


def _read_table(connection: sqlite3.Connection, name: str) -> Table:
    info = connection.execute(
        'SELECT name, type, "notnull", dflt_value, pk FROM pragma_table_info(?)', (name,)
    ).fetchall()
    links = connection.execute('SELECT "from", "table", on_delete FROM pragma_foreign_key_list(?)', (name,))
    return Table(
        name,
        columns={
            column: Column(kind, required=bool(not_null or (in_key and kind != "INTEGER")) and default is None)
            for column, kind, not_null, default, in_key in info
        },
        key=tuple(row[0] for row in sorted(info, key=lambda row: row[4]) if row[4]),
        references=tuple(Reference(column, parent, action == "CASCADE") for column, parent, action in links),
    )
