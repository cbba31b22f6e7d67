"""The table of methods, and the arguments and conventions that they share."""

import hashlib
from datetime import datetime
from typing import Annotated, Any

from pydantic import AfterValidator, Field, PlainValidator, WithJsonSchema
from pydantic_core import to_json

from soundstage_replicas.plugin import Json, Router, Row
from soundstage_replicas.services.google.calendar.schema import Call
from soundstage_replicas.services.google.calendar.times import parse_bound, zone_named
from soundstage_replicas.services.google.common.resources import Resource

ROUTER = Router()
route = ROUTER.route


def _known_zone(name: str) -> str:
    zone_named(name)
    return name


Positive = Annotated[int, Field(ge=1, lt=2**31)]
Bound = Annotated[datetime, PlainValidator(parse_bound), WithJsonSchema({"type": "string"})]
ZoneName = Annotated[str, AfterValidator(_known_zone)]


class Args(Resource):
    """The parameters of a method's path and query."""


class InCalendar(Args):
    calendar_id: str


def without_nulls(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


def etag_of(*parts: object) -> str:
    return f'"{int.from_bytes(hashlib.shake_128(to_json(parts)).digest(6)):016}"'


def row_etag(row: Json) -> str:
    return str(row["etag"] or etag_of(row["id"], row["updated_at"]))


def add(call: Call, table: str, **values: object) -> Row:
    return call.db.insert(table, **{"created_at": call.now, **values, **_stamps(call)})


def edit(call: Call, row: Row, **values: object) -> Row:
    """Set some columns, and stamp the row if that changes anything."""
    return row if all(row[name] == value for name, value in values.items()) else touch(call, row, **values)


def touch(call: Call, row: Row, **values: object) -> Row:
    return call.db.update(row, **values, **_stamps(call))


def _stamps(call: Call) -> Json:
    return {"updated_at": call.now, "etag": f'"{call.ids.text("0123456789", 16)}"'}
