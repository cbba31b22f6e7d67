"""The table of methods, and the arguments and conventions that they share."""

import hashlib
from datetime import datetime
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, Field, PlainValidator, WithJsonSchema
from pydantic_core import to_json

from soundstage_replicas.services.google.calendar.resources import Resource
from soundstage_replicas.services.google.calendar.schema import Call
from soundstage_replicas.services.google.calendar.times import parse_bound, zone_named
from soundstage_replicas.services.google.common.errors import GoogleError
from soundstage_replicas.store.database import Row
from soundstage_replicas.wire.bodies import parse_json
from soundstage_replicas.wire.http import Json
from soundstage_replicas.wire.routing import Router

ROUTER = Router()
route = ROUTER.route

Model = TypeVar("Model", bound=Resource)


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


def written(call: Call, current: Json, model: type[Model], body: Model) -> Model:
    """What a PUT or a PATCH leaves. A PUT's body is the whole resource; a PATCH's is merged into the current one."""
    if call.request.method != "PATCH":
        return body
    return model.model_validate(merge_patch(current, parse_json(call.request.body or b"{}")))


def merge_patch(current: Any, patch: Any) -> Any:
    """RFC 7386: objects are merged, anything else is replaced, and null removes."""
    if not isinstance(patch, dict):
        return patch
    base = current if isinstance(current, dict) else {}
    merged = {**base, **{key: merge_patch(base.get(key), value) for key, value in patch.items()}}
    return {key: value for key, value in merged.items() if value is not None}


def without_nulls(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


def etag_of(*parts: object) -> str:
    return f'"{int.from_bytes(hashlib.shake_128(to_json(parts)).digest(6)):016}"'


def row_etag(row: Json) -> str:
    return str(row["etag"] or etag_of(row["id"], row["updated_at"]))


def check_precondition(call: Call, current: Json) -> None:
    wanted = call.request.headers.get("if-match", "*")
    if wanted != "*" and not names_etag(wanted, current["etag"]):
        raise GoogleError(412, "conditionNotMet", "Precondition Failed", header="If-Match")


def names_etag(header: str, etag: str) -> bool:
    return etag.strip('"') in (it.strip().removeprefix("W/").strip('"') for it in header.split(","))


def add(call: Call, table: str, **values: object) -> Row:
    return call.db.insert(table, **{"created_at": call.now, **values, **_stamps(call)})


def edit(call: Call, row: Row, **values: object) -> Row:
    """Set some columns, and stamp the row if that changes anything."""
    return row if all(row[name] == value for name, value in values.items()) else touch(call, row, **values)


def touch(call: Call, row: Row, **values: object) -> Row:
    return call.db.update(row, **values, **_stamps(call))


def _stamps(call: Call) -> Json:
    return {"updated_at": call.now, "etag": f'"{call.ids.text("0123456789", 16)}"'}
