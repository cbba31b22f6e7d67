"""An entity: one declaration from which its table, object, connection, filters, inputs and payloads are derived.

In SQL here, `@` stands for the row itself, `^` for the row that it hangs from, `:me` for the acting user's id and
`:now` for the time.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.linear.model.notation import Typed, typed_names

_COMMON = (
    'id:ID! createdAt:DateTime!="2026-01-01T00:00:00" updatedAt:DateTime!="2026-01-01T00:00:00" archivedAt:DateTime'
)


@dataclass(frozen=True)
class Viewer:
    user: Json
    workspace_url: str


@dataclass(frozen=True)
class One:
    """Another entity, whose id is in the column `<field>Id` or is given by `sql`."""

    type: str
    sql: str | None = None

    @property
    def target(self) -> str:
        return self.type.rstrip("!")


@dataclass(frozen=True)
class Many:
    """The entities for which `on` holds, as a connection, or as a plain list of the type `listed`."""

    target: str
    on: str
    args: str = "filter"  # any of filter, sort, includeDisabled
    listed: str | None = None
    on_with_sub_teams: str | None = None


@dataclass(frozen=True)
class Computed:
    """A value that SQL gives, and that can therefore be filtered on."""

    type: str
    sql: str


@dataclass(frozen=True)
class Derived:
    """A value that Python makes from the row."""

    type: str
    make: Callable[[Json, Viewer], Any]


Field = One | Many | Computed | Derived


@dataclass(frozen=True)
class Link:
    """A table that joins two entities."""

    table: str
    own: str
    other: str

    @property
    def on(self) -> str:
        return f"@.id IN (SELECT {self.other} FROM {self.table} WHERE {self.own} = ^.id)"

    @property
    def reverse(self) -> "Link":
        return Link(self.table, self.other, self.own)


@dataclass(frozen=True)
class Entity:
    name: str
    table: str
    plural: str | None  # its list at the root of Query
    stored: str  # columns that are fields too
    fields: dict[str, Field] = field(default_factory=dict)
    private: str = ""  # columns that are not
    links: tuple[tuple[Link, str], ...] = ()  # the join tables that it owns, each with the other side's table
    # A filter key names a field or one of `filter_only`. Its type follows from that, unless it is written here.
    filters: str = ""
    filter_only: dict[str, Field] = field(default_factory=dict)
    sorts: dict[str, tuple[str, str]] = field(default_factory=dict)  # key to its input type and SQL
    # An input has the type of the column of its name, unless one is written here.
    inputs: str = ""  # of both create and update
    create: str = ""
    update: str = ""
    visible: str = "1"
    deletable: bool = False  # deleting it sets archivedAt, and hides it for good
    in_payload: str = ""  # the field of its payload, where that is not its own name and required
    indexes: tuple[str, ...] = ()

    @property
    def singular(self) -> str:
        return self.name[0].lower() + self.name[1:]

    @cached_property
    def served_columns(self) -> dict[str, Typed]:
        return typed_names(f"{_COMMON} {self.stored}")

    @cached_property
    def references(self) -> dict[str, One]:
        """By column, the entities whose ids it stores."""
        return {f"{name}Id": it for name, it in self.fields.items() if isinstance(it, One) and it.sql is None}

    @cached_property
    def columns(self) -> dict[str, Typed]:
        ids = {
            column: Typed("String!" if it.type.endswith("!") else "String") for column, it in self.references.items()
        }
        return {**self.served_columns, **ids, **typed_names(self.private)}

    @cached_property
    def shown(self) -> str:
        """Whether the acting user can see a row at all."""
        return f"({self.visible}) AND @.archivedAt IS NULL" if self.deletable else f"({self.visible})"

    def input_fields(self, own: str) -> dict[str, Typed]:
        written = typed_names(f"{self.inputs} {own}")
        return {name: self._input_type(name, typed) for name, typed in written.items()}

    def _input_type(self, name: str, written: Typed) -> Typed:
        if written.base != "String" or written.is_list or name == "id" or name not in self.columns:
            return written
        return Typed(self.columns[name].type.removesuffix("!") + ("!" if written.required else ""))
