"""The `fields` parameter, as in `nextPageToken,items(id,start/dateTime)`."""

import re
from functools import lru_cache
from typing import Any, get_args

from pydantic import BaseModel

from soundstage_replicas.services.google.common.errors import GoogleError, bad_field

MAX_CHARACTERS = 4000
MAX_DEPTH = 20

FieldPath = tuple[str, ...]
EVERYTHING: frozenset[FieldPath] = frozenset([()])


def parse_fields(text: str, model: type[BaseModel] | None) -> frozenset[FieldPath]:
    """The paths that are selected. Each must exist in the resource."""
    if not (paths := paths_in(text)):
        raise _invalid(text)
    return frozenset(_known(path, model) for path in paths)


def paths_in(text: str) -> list[FieldPath]:
    """There are none if it is no mask."""
    paths: list[FieldPath] = []
    prefixes: list[FieldPath] = [()]
    items = re.findall(r"([^,()]*)(\(|\)*,?)", "".join(text.split()))[:-1] if len(text) <= MAX_CHARACTERS else []
    for written, ending in items:
        path = (*prefixes[-1], *re.split("[/.]", written))
        if len(path) > MAX_DEPTH or not all(path) or ending.count(")") >= len(prefixes):
            return []
        (prefixes if ending == "(" else paths).append(path)
        del prefixes[len(prefixes) - ending.count(")") :]
    return [] if len(prefixes) > 1 or any(ending.endswith(")") for _, ending in items[:-1]) else paths


def camel(name: str) -> str:
    return re.sub(r"_([a-z])", lambda it: it[1].upper(), name)


def _known(path: FieldPath, model: type[BaseModel] | None) -> FieldPath:
    """A `Message` knows its own paths, in either spelling."""
    if known_path := getattr(model, "known_path", None):
        if found := known_path(path):
            return tuple(found)
        written = ".".join(path)[:100]
        problem = f"Error expanding 'fields' parameter. Cannot find matching fields for path '{written}'."
        raise bad_field(written, problem, "Request contains an invalid argument.")
    for end in (it + 1 for it in range(len(path)) if not _exists(path[: it + 1], model)):
        raise _invalid(path[end - 1])
    return path


def _exists(path: FieldPath, model: type[BaseModel] | None) -> bool:
    for name in path:
        if model is None or name == "*":
            return True
        fields = {field.alias: field for field in model.model_fields.values()}
        if name not in fields:
            return False
        model = _model_in(fields[name].annotation)
    return True


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)


def select(value: Any, paths: frozenset[FieldPath]) -> Any:
    if () in paths or not isinstance(value, dict | list):
        return value
    if isinstance(value, list):
        return [select(item, paths) for item in value]
    return {key: select(item, rest) for key, item in value.items() if (rest := _below(paths, key))}


@lru_cache(maxsize=256)  # every item of a list asks the same
def _below(paths: frozenset[FieldPath], key: str) -> frozenset[FieldPath]:
    return frozenset(path[1:] for path in paths if path[0] in (key, "*"))


def _invalid(selection: str) -> GoogleError:
    return GoogleError(400, "invalidParameter", f"Invalid field selection {selection[:100]}", parameter="fields")
