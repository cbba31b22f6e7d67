"""The checks that every input gets, whatever its entity."""

import re
from collections.abc import Callable
from typing import Any
from zoneinfo import available_timezones

from soundstage_replicas.plugin import Json, format_time
from soundstage_replicas.services.linear.entities import ENTITIES
from soundstage_replicas.services.linear.errors import LinearError, invalid
from soundstage_replicas.services.linear.graph.scalars import day, instant
from soundstage_replicas.services.linear.lookup import UUID, referenced
from soundstage_replicas.services.linear.model.entity import Entity
from soundstage_replicas.services.linear.model.notation import empty_value
from soundstage_replicas.services.linear.schema import Call

MAX_NAME = 255
MAX_TEXT = 250_000
MAX_IDS = 250

_NAME = (lambda text: 0 < len(text.strip()) <= MAX_NAME), f"must have 1 to {MAX_NAME} characters"
_TEXT = (lambda text: len(text) <= MAX_TEXT), f"must be shorter than or equal to {MAX_TEXT} characters"
_URL = re.compile(r"[a-z][a-z0-9+.-]*://\S+", re.IGNORECASE).fullmatch, "must be a URL address"
_RULES: dict[str, tuple[Callable[[Any], object], str]] = {
    **dict.fromkeys(("name", "title", "displayName", "emoji"), _NAME),
    **dict.fromkeys(("body", "description", "content"), _TEXT),
    **dict.fromkeys(("url", "iconUrl", "avatarUrl", "logoUrl"), _URL),
    "id": (UUID.fullmatch, "must be a UUID"),
    "color": (re.compile(r"#?([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})", re.I).fullmatch, "must be a hexadecimal color"),
    "priority": (lambda number: 0 <= number <= 4, "must be between 0 and 4"),
    "estimate": (lambda number: number >= 0, "must not be less than 0"),
    "timezone": (lambda name: name in available_timezones(), "must be a valid time zone"),
}


def read_input(call: Call, entity: Entity, given: Json, *, creating: bool = False) -> Json:
    """An input as column values, and lists of ids that are still to be looked up."""
    values = {key: _read_value(call, entity, key, it) for key, it in given.items() if it is not None or not creating}
    if "id" in values and call.db.get(entity.table, values["id"]):
        raise LinearError(f"Entity {entity.name} with id {values['id']} already exists.")
    if values.get("createdAt", "") > format_time(call.now):
        raise invalid("createdAt must be a time in the past.")
    return values


def _read_value(call: Call, entity: Entity, key: str, value: Any) -> Any:
    column = entity.columns.get(key)
    if key.endswith("Ids"):
        if len(value or ()) > MAX_IDS:
            raise invalid(f"{key} must contain no more than {MAX_IDS} elements.")
        return value
    if value is None:
        if column and column.required and empty_value(column) is None:
            raise invalid(f"{key} must not be null.")
        return empty_value(column) if column else None
    if key in _RULES and not _RULES[key][0](value):
        raise invalid(f"{key} {_RULES[key][1]}.")
    if key in entity.references:
        return referenced(call, ENTITIES[entity.references[key].target], key, value)["id"]
    if column and column.base == "DateTime":
        return format_time(instant(value, call.now))
    return day(value, call.now).isoformat() if column and column.base == "TimelessDate" else value
