"""The bodies of the APIs that refuse what they do not know, as Sheets and Docs do, and their update masks.

Such an API has hundreds of types, so their fields are data: a JSON file with the type of each field of each. A field's
type is a scalar's name, `A|B` for an enumeration, the name of another type, `[T]` for a list or `{T}` for a map.
"""

import json
import math
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from copy import deepcopy
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from pydantic import model_validator

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.common.errors import GoogleError, Lacking, bad_field, invalid_argument
from soundstage_replicas.services.google.common.field_masks import FieldPath, camel, paths_in
from soundstage_replicas.services.google.common.resources import Resource

_NUMBER = re.compile(r"-?\d{1,30}(\.\d{1,30})?([eE][-+]?\d{1,3})?")
_BOOLEANS = {"true": True, "false": False}


class Types:
    """Those of the `file`. Google's errors name them as parts of a `package`, such as `google.apps.sheets.v4`."""

    def __init__(self, file: Path, package: str) -> None:
        self._file, self._package = file, package

    @cached_property
    def fields(self) -> dict[str, dict[str, str]]:
        return dict(json.loads(self._file.read_bytes()))

    def read(self, kind: str, value: Any, place: str = "") -> Any:
        """The value in its plain form, with names in camel case and without nulls, or else Google's 400."""
        if kind == "[row]" and not isinstance(value, list):
            return [self.read("row", value, place)]
        if kind[0] == "[":
            items = value if isinstance(value, list) else [value]  # Google takes a lone item for a list of one
            if kind not in ("[any]", "[row]"):
                items = _flattened(items)
            given = ((index, it) for index, it in enumerate(items) if it is not None or kind == "[any]")
            return [self.read(kind[1:-1], it, f"{place}[{index}]") for index, it in given]
        if kind == "row" and value and isinstance(value, dict):
            raise _unknown(place, next(iter(value)))
        if kind == "row" and not isinstance(value, list):
            raise _invalid(place, "type.googleapis.com/google.protobuf.ListValue", value)
        if kind in ("any", "row"):
            return value
        if kind[0] == "{" or kind in self.fields:
            return self._read_object(kind, value, place)
        return self._read_choice(kind, value, place) if "|" in kind else _read_scalar(kind, value, place)

    def _read_object(self, kind: str, value: Any, place: str) -> Json:
        if not isinstance(value, dict):
            raise _invalid(place, f"type.googleapis.com/{self._package}.{kind}", value)
        if kind[0] == "{":
            return {key: self.read(kind[1:-1], it, place) for key, it in value.items() if it is not None}
        fields, found = self.fields[kind], {}
        for key, it in value.items():
            if (name := key if key in fields else camel(key)) not in fields:
                raise _unknown(place, key)
            if it is not None:
                found[name] = self.read(fields[name], it, f"{place}.{name}" if place else name)
        return found

    def _read_choice(self, kind: str, value: Any, place: str) -> str:
        choices = kind.split("|")
        if type(value) is int and 0 <= value < len(choices):
            return choices[value]
        if not isinstance(value, str) or value.upper() not in choices:
            raise _invalid(place, f"type.googleapis.com/{self._package}.{_enum_name(choices[0], place)}", value)
        return value.upper()

    def has_path(self, kind: str, path: Sequence[str]) -> bool:
        for name in path:
            kind = kind.strip("[]")
            if name == "*":
                return True
            if not (kind := kind[1:-1] if kind[0] == "{" else self.fields.get(kind, {}).get(name, "")):
                return False
        return True

    def mask(self, kind: str, fields: str | None) -> list[FieldPath]:
        """The paths of an update's `fields` in a value of that `kind`, with a star as all that it stands for."""
        if not (fields or "").strip():
            raise invalid_argument("At least one field must be listed in 'fields'. (Use '*' to indicate all fields.)")
        paths = [tuple(map(camel, it)) for it in paths_in(fields or "") or [("",)]]
        for path in (it for it in paths if not self.has_path(kind, it)):
            raise invalid_argument(f"Invalid field: {_snake('.'.join(path))[:100]}")
        paths = [it[: it.index("*")] if "*" in it else it for it in paths]
        return [(name,) for name in self.fields[kind]] if () in paths else paths

    def describe(self, name: str) -> str | None:
        """A type by its name, or by that of the request of a batch which takes it."""
        name = self.fields["Request"].get(name, name)
        fields = self.fields.get(name)
        return None if fields is None else f"{name} {{{', '.join(f'{key}: {it}' for key, it in fields.items())}}}"


class Message(Resource):
    """A body or a reply, whose class has the name of its type among the `types`."""

    types: ClassVar[Types]
    place: ClassVar[str] = ""  # where Google has it in the whole request, as its errors say

    @model_validator(mode="before")
    @classmethod
    def _read(cls, value: Any) -> Any:
        return cls.types.read(cls.__name__, value, cls.place)

    @classmethod
    def known_path(cls, path: FieldPath) -> FieldPath | None:
        plain = tuple(map(camel, path))
        return plain if cls.types.has_path(cls.__name__, plain) else None


def updated(current: Json, new: Json, paths: Sequence[FieldPath]) -> Json:
    """`current` with what `new` has at each of the paths. What `new` lacks there is removed."""
    result = deepcopy(current)
    for path in paths:
        _copy_path(result, new, path)
    return result


def _copy_path(target: Json, source: Json, path: FieldPath) -> None:
    name, value = path[0], source.get(path[0])
    if path[1:] and not isinstance(value, list) and not isinstance(target.get(name), list):
        _copy_path(inner := target.get(name) or {}, value or {}, path[1:])
        value = inner or None
    if value is None:
        target.pop(name, None)
    else:
        target[name] = deepcopy(value)


def refuse_others(given: Json, honoured: Collection[str], what: str) -> None:
    """A field that is set and that we do not act on is a gap. `what` names its place, such as `repeatCell.cell`."""
    for name in (name for name, value in given.items() if name not in honoured and value not in (False, "", [], {})):
        raise Lacking(f"{what}.{name}")


def _flattened(items: list[Any]) -> list[Any]:
    """Google reads a list inside a list as its items, on which workspace-mcp relies."""
    flat, pending = [], items[::-1]
    while pending:
        if isinstance(item := pending.pop(), list):
            pending += reversed(item)
        else:
            flat.append(item)
    return flat


def _read_scalar(kind: str, value: Any, place: str) -> Any:
    if kind == "bool" and (isinstance(value, bool) or (isinstance(value, str) and value.lower() in _BOOLEANS)):
        return _BOOLEANS[str(value).lower()]
    if kind == "string" and isinstance(value, str):
        return value
    if kind in ("int32", "double") and (type(value) in (int, float) or _NUMBER.fullmatch(str(value)[:80])):
        with suppress(OverflowError):
            number = float(value)
            if kind == "double" and math.isfinite(number):
                return int(number) if number.is_integer() and abs(number) < 2**53 else number
            if kind == "int32" and number.is_integer() and abs(number) < 2**31:
                return int(number)
    raise _invalid(place, f"TYPE_{kind.upper()}", value)


def _invalid(place: str, kind: str, value: Any) -> GoogleError:
    field = _snake(place)
    return bad_field(field, f"Invalid value at '{field}' ({kind}), {json.dumps(value, ensure_ascii=False)[:200]}")


def _unknown(place: str, name: str) -> GoogleError:
    at = f" at '{_snake(place)}'" if place else ""
    return bad_field(
        _snake(place), f'Invalid JSON payload received. Unknown name "{name[:100]}"{at}: Cannot find field.'
    )


def _enum_name(first_choice: str, place: str) -> str:
    """Google does not publish it. Most are named as their choice for none is, and the others as their field."""
    field = _snake(place).rpartition(".")[2].removeprefix("response_")
    is_by_choice = first_choice.endswith("_UNSPECIFIED") and not field.endswith("_option")
    return (first_choice.removesuffix("_UNSPECIFIED") if is_by_choice else field).title().replace("_", "")


def _snake(name: str) -> str:
    return re.sub(r"[A-Z]", lambda it: f"_{it[0].lower()}", name)
