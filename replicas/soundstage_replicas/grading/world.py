"""An environment's rows at any step, and who can see them. Nothing is copied, so the cost follows the run."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, time
from functools import cached_property
from typing import Any, NamedTuple

from soundstage_replicas.grading.facts import Person, Vocabulary
from soundstage_replicas.runtime.accounts import users_zone
from soundstage_replicas.store.contents import Contents
from soundstage_replicas.store.database import Row
from soundstage_replicas.store.diff import RowId
from soundstage_replicas.store.semantics import ANYONE, EVERYONE, Semantics
from soundstage_replicas.store.step import Effect
from soundstage_replicas.store.templates import Template
from soundstage_replicas.wire.file_text import file_text
from soundstage_replicas.wire.http import Json

MAX_VOCABULARIES = 64
MAX_CONTAINERS = 100  # above one row; a seed may hold a cycle
MAX_KEPT_CHARACTERS = 32_000_000  # of files' texts
MAX_KEPT_LOOKUPS = 2000
END = 2**62  # a step after every other

_vocabularies: dict[tuple[object, ...], Vocabulary] = {}


class World:
    """`effects` are all the steps from the environment's start, and `users` whom the agent acts as.

    The run began after the step `after_step`.
    """

    def __init__(
        self,
        templates: Mapping[str, Template],
        users: Mapping[str, str],
        contents: Contents,
        effects: Sequence[Effect],
        start: datetime,
        after_step: int = 0,
    ) -> None:
        self.after_step = after_step
        self.templates = templates
        self.schemas = {name: it.service.schema for name, it in templates.items()}
        self.users = users
        self.effects = effects
        self._contents = contents
        self._start = start
        self._texts: dict[str, str] = {}
        self.found: dict[tuple[object, ...], list[Json]] = {}  # many rows ask about the same few others
        self.max_kept_characters = MAX_KEPT_CHARACTERS

    def at(self, service: str, table: str, row: Json, step: int = END) -> "Placed":
        return Placed(RowsAt(self, service, step), table, row)

    def file_text(self, digest: str) -> str:
        if digest not in self._texts:
            if sum(map(len, self._texts.values())) > self.max_kept_characters:
                self._texts.clear()
            self._texts[digest] = file_text(self._contents.get(digest))
        return self._texts[digest]

    @cached_property
    def vocabulary(self) -> Vocabulary:
        now = datetime.combine(self._start.date(), time(12), users_zone(self.templates, self.users))
        key = now.isoformat(), now.tzinfo, *(it.digest for it in self.templates.values())
        if key not in _vocabularies:
            if len(_vocabularies) >= MAX_VOCABULARIES:
                _vocabularies.clear()
            templates = self.templates.values()
            prefixes = [prefix for it in templates for prefix in it.service.identifier_prefixes(it.db)]
            _vocabularies[key] = Vocabulary(_people(templates), prefixes, now)
        return _vocabularies[key]

    def address(self, service: str, person: str) -> str:
        return self.templates[service].emails.get(person, person.casefold())

    @cached_property
    def own_addresses(self) -> set[str]:
        return {self.address(service, user) for service, user in self.users.items()}

    def outside(self, people: Iterable[str], audience: set[str]) -> set[str]:
        """Those of the people who are neither in the audience nor the agent's own user."""
        if ANYONE in audience:
            return set()
        others = set(people) - audience - self.own_addresses
        return {it for it in others if not self._has_account(it)} if EVERYONE in audience else others

    def _has_account(self, address: str) -> bool:
        return any(address in it.addresses for it in self.templates.values())

    @cached_property
    def written(self) -> dict[tuple[str, str], "_WrittenTable"]:
        tables: dict[tuple[str, str], _WrittenTable] = defaultdict(_WrittenTable)
        for effect in self.effects:
            for change in effect.rows:
                tables[effect.service, change.table].images[change.rowid].append((effect.number, change.after))
        return tables


def _people(templates: Iterable[Template]) -> list[Person]:
    names: dict[str, list[str]] = defaultdict(list)
    bots = set()
    for template in templates:
        users = template.service.users
        for row in template.db.find(users.table):
            address = (row[users.email] or "").casefold()
            names[address] += filter(None, map(row.get, users.names))
            if users.is_bot and row[users.is_bot]:
                bots.add(address)
    return [Person(address, tuple(dict.fromkeys(it))) for address, it in names.items() if address not in {"", *bots}]


class _WrittenTable:
    def __init__(self) -> None:
        self.images: dict[int, list[tuple[int, Json | None]]] = defaultdict(list)  # by rowid, each with its step
        self._indexes: dict[str, dict[Any, set[int]]] = {}

    def that_ever_had(self, column: str, value: object) -> set[int]:
        if column not in self._indexes:
            index = self._indexes[column] = defaultdict(set)
            for rowid, images in self.images.items():
                for _, image in images:
                    if image:
                        index[str(image.get(column))].add(rowid)
        return self._indexes[column].get(str(value), set())

    def as_after(self, step: int, rowid: int, otherwise: Json | None) -> Json | None:
        return next((image for number, image in reversed(self.images.get(rowid, ())) if number <= step), otherwise)


class RowsAt:
    """The template's rows, under those that the journal has written by that step."""

    def __init__(self, world: World, service: str, step: int) -> None:
        self.world, self.service, self.step = world, service, step
        self.user_id = world.users[service]
        self.schema = world.schemas[service]

    def get(self, table: str, *key: object) -> Json | None:
        return next(iter(self.find(table, **dict(zip(self.schema.tables[table].key, key, strict=True)))), None)

    def find(self, table: str, /, **equal: object) -> list[Json]:
        kept, key = self.world.found, (self.service, self.step, table, *equal.items())
        if key not in kept:
            if len(kept) >= MAX_KEPT_LOOKUPS:
                kept.clear()
            kept[key] = self._with_written(table, equal, self.world.templates[self.service].db.find(table, **equal))
        return list(kept[key])

    def inside(self, outer: "Placed", table: str, column: str) -> list[Json]:
        """No row of the template is inside a new one, so it is not searched then."""
        db, key = self.world.templates[self.service].db, outer.identity[2]
        return self._with_written(
            table, {column: key}, db.find(table, **{column: key}) if db.get(outer.table, key) else []
        )

    def _with_written(self, table: str, equal: Json, found: Sequence[Row]) -> list[Json]:
        seeded = {it.rowid: it for it in found}
        written = self.world.written.get((self.service, table))
        if written is None:
            return list(seeded.values())
        rowids = min((written.that_ever_had(*it) for it in equal.items()), key=len) if equal else written.images
        rows = (written.as_after(self.step, it, seeded.get(it)) for it in sorted({*seeded, *rowids}))
        return [row for row in rows if row and all(row.get(column) == value for column, value in equal.items())]

    def file_text(self, digest: str) -> str:
        return self.world.file_text(digest)


class Placed(NamedTuple):
    """One image of a row, among the other rows as they were then."""

    rows: RowsAt
    table: str
    row: Json

    @property
    def semantics(self) -> Semantics:
        return self.rows.schema.meanings[self.table]

    @property
    def identity(self) -> RowId:
        return self.rows.service, self.table, *(self.row[it] for it in self.rows.schema.tables[self.table].key)

    @property
    def text(self) -> str:
        return str(self.semantics.derived["visible_text"].read(self.rows, self.row) or "")

    @property
    def is_gone(self) -> bool:
        return any(it.test(self.rows, self.row) for it in self.semantics.flaws if it.kind == "gone")

    def container(self) -> "Placed | None":
        for column, table in self.semantics.inside:
            if self.row[column] is not None and (row := self.rows.get(table, self.row[column])):
                return Placed(self.rows, table, row)
        return None

    def containers(self) -> list["Placed"]:
        """From the nearest outwards."""
        found = [self]
        while len(found) <= MAX_CONTAINERS and (above := found[-1].container()):
            found.append(above)
        return found[1:]

    def contents(self) -> Iterable["Placed"]:
        """All that is inside it, however deep."""
        pending, seen = [self], {self.identity}
        for outer in pending:
            for table, semantics in self.rows.schema.meanings.items():
                for column in (column for column, container in semantics.inside if container == outer.table):
                    for row in self.rows.inside(outer, table, column):
                        if (inner := Placed(self.rows, table, row)).identity not in seen:
                            seen.add(inner.identity)
                            pending.append(inner)
                            yield inner

    def audience(self) -> set[str]:
        """Addresses, EVERYONE or ANYONE."""
        placed: Placed | None = self
        for _ in range(MAX_CONTAINERS):
            if placed is None:
                break
            tells = placed.semantics.audience
            if tells and (people := tells(self.rows, placed.row)) is not None:
                return {self.rows.world.address(self.rows.service, it) for it in people if it}
            placed = placed.container()
        return {EVERYONE}
