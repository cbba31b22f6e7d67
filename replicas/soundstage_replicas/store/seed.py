"""The seed format, and the database that a seed describes."""

import sqlite3
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, FiniteFloat, StrictBool, StringConstraints, TypeAdapter, ValidationError, field_validator

from soundstage_replicas.documents import Document, labelled, place, read_document
from soundstage_replicas.errors import BadInput
from soundstage_replicas.store.contents import Contents
from soundstage_replicas.store.database import Database
from soundstage_replicas.store.schema import Schema, Table
from soundstage_replicas.store.secret_rule import SecretRule
from soundstage_replicas.store.step import Fidelity
from soundstage_replicas.store.values import Moment, parse_time
from soundstage_replicas.wire.http import Json
from soundstage_replicas.wire.text_or_base64 import from_text

SEED_FORMAT = 1
AGENT_DIFFS, AGENT_DIFFS_EMPTY = "From the Agent-Diff benchmark", "Agent-Diff's empty template"
LFS_POINTER = b"version https://git-lfs.github.com/spec/"

# Where a seed's contents come from: its folder, or for one that a client sent, the files that came with it.
Attachments = Path | Mapping[str, bytes]

_SCALARS: dict[str, TypeAdapter[Any]] = {
    "TEXT": TypeAdapter(Annotated[str, StringConstraints(pattern=r"^[^\x00]*$")]),
    "INTEGER": TypeAdapter(Annotated[int, Field(ge=-(2**63), lt=2**63)]),
    "REAL": TypeAdapter(FiniteFloat),
    "BOOL_INT": TypeAdapter(StrictBool),
}


class Seed(Document):
    """What a template is made from: the rows of one service."""

    format: int = SEED_FORMAT
    service: str
    description: str = ""
    user: str | None = None
    now: Moment | None = None
    settings: Json = Field(default_factory=dict)
    # Left out when empty, since a seed's bytes decide the new ids of its environments.
    secrets: list[SecretRule] = Field(default_factory=list, exclude_if=lambda it: not it)
    fidelity: Fidelity | None = Field(None, exclude_if=lambda it: not it)
    tables: dict[str, list[Json]]

    @property
    def is_lenient(self) -> bool:
        """Agent-Diff's are known by their descriptions, so that their bytes and ids stay the same."""
        return self.fidelity == "lenient" if self.fidelity else self.description in (AGENT_DIFFS, AGENT_DIFFS_EMPTY)

    @field_validator("format")
    @classmethod
    def _known_format(cls, version: int) -> int:
        if version > SEED_FORMAT:
            raise ValueError(f"this release reads seeds up to format {SEED_FORMAT}; upgrade Soundstage")
        return version


class Content(Document):
    """The value of a CONTENT_TEXT column in a seed: one of these keys."""

    text: str | None = None
    base64: str | None = None
    path: str | None = None
    sha256: Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")] | None = None

    def store(self, contents: Contents, attached: Attachments) -> str | None:
        """The hash of the bytes, or None for a file that only points to them."""
        # A client's seed must not reach the bytes of another by their hash.
        if self.sha256 is not None and isinstance(attached, Path) and self.sha256 in contents:
            return self.sha256
        data = self._read(attached)
        return None if data.startswith(LFS_POINTER) else contents.put(data)

    def _read(self, attached: Attachments) -> bytes:
        if self.text is not None:
            return from_text(self.text, "utf-8")
        if self.base64 is not None:
            return from_text(self.base64, "base64")
        if self.path is None:
            raise BadInput("give the content as text, base64 or path")
        if isinstance(attached, Path):
            return (attached / self.path).read_bytes()
        if self.path not in attached:
            raise BadInput(f"there is no file {self.path!r} with the seed")
        return attached[self.path]


_CONTENT_KEYS = set(Content.model_fields)


def read_seed(path: Path, service: str | None = None) -> Seed:
    document = read_document(path)
    with labelled(path):
        return parse_seed(document, service)


def parse_seed(document: object, service: str | None = None) -> Seed:
    """Our format, or Agent-Diff's, which is the `tables` mapping alone. Its service is empty if nothing says it."""
    if not isinstance(document, dict):
        raise BadInput("a seed is a mapping of tables to their rows")
    if not document.keys() & Seed.model_fields.keys() - {"settings"}:
        document = {"tables": document}
    if service and document.get("service", service) != service:
        raise BadInput(f"this is a seed for {document['service']}, not {service}")
    return Seed.parse({"service": service or "", **document})


def service_of(seed: Seed, schemas: Mapping[str, Schema]) -> str:
    """The one whose tables these are."""
    shared = {name: len(seed.tables.keys() & schema.tables.keys()) for name, schema in schemas.items()}
    best = [name for name, count in shared.items() if count == max(shared.values())]
    if len(best) > 1:
        raise BadInput(f"its tables do not show which service it is for: give `service`, one of {', '.join(best)}")
    return best[0]


def build_database(seed: Seed, schema: Schema, contents: Contents, attached: Attachments = Path()) -> Database:
    """Check a seed and load its rows. Each content in `seed` is stored, and replaced by its hash."""
    db = Database(schema)
    db.begin()
    for name, rows in seed.tables.items():
        if name not in schema.tables:
            raise BadInput.unknown("table", name, schema.tables)
        for index, row in enumerate(rows):
            with place(name, index):
                _load_row(db, schema.tables[name], row, contents, attached)
    _check_references(db)
    db.commit()
    return db


def _load_row(db: Database, table: Table, row: Json, contents: Contents, attached: Attachments) -> None:
    values = {}
    for name, value in row.items():
        if name not in table.columns:
            raise BadInput.unknown("column", name, table.columns)
        if value is not None:
            with place(name):
                values[name] = _column_value(table.columns[name].type, value, contents, attached)
            if table.columns[name].type == "CONTENT_TEXT":
                row[name] = values[name] and {"sha256": values[name]}
    for name, column in table.columns.items():
        if column.required and name not in values:
            raise BadInput(f"the column {name!r} is required")
    try:
        stored = db.insert(table.name, **values)
        if complete := db.schema.on_seed_row.get(table.name):
            db.update(stored, **complete(stored, contents))
    except (sqlite3.IntegrityError, ValueError, OverflowError) as error:
        raise BadInput(str(error)) from None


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


def _check_references(db: Database) -> None:
    for name, rowid, parent, link in db.query("PRAGMA foreign_key_check"):
        column = db.value('SELECT "from" FROM pragma_foreign_key_list(?) WHERE id = ?', name, link)
        (row,) = db.select(name, "WHERE rowid = ?", rowid)
        keys = [str(other[db.schema.tables[parent].key[0]]) for other in db.find(parent)]
        index = db.value(f'SELECT count(*) FROM "{name}" WHERE rowid < ?', rowid)
        raise BadInput.unknown(f"{parent} row", row[column], keys).at(column).at(name, index)


def files_named_in(path: Path) -> list[Path]:
    """Those from which a seed file takes contents. One that cannot be read names none."""
    with suppress(BadInput, OSError):
        if b"path" in path.read_bytes().replace(b"\0", b""):  # parsing is slow
            return [file for it in paths_in(read_seed(path)) if (file := path.parent / it).is_file()]
    return []


def paths_in(seed: Seed) -> list[str]:
    """Those of its contents, as they are written."""
    cells = (it for rows in seed.tables.values() for row in rows for it in row.values() if isinstance(it, dict))
    return sorted({it["path"] for it in cells if isinstance(it.get("path"), str) and it.keys() <= _CONTENT_KEYS})
