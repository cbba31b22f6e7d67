"""The `fields` parameter, as in `nextPageToken,items(id,start/dateTime)`."""

import re
from functools import lru_cache
from typing import Any, get_args

from pydantic import BaseModel

from soundstage_replicas.services.google.common.errors import GoogleError

MAX_CHARACTERS = 4000
MAX_DEPTH = 20

Path = tuple[str, ...]
EVERYTHING: frozenset[Path] = frozenset([()])


def parse_fields(text: str, model: type[BaseModel] | None) -> frozenset[Path]:
    """The paths that are selected. Each must exist in the resource."""
    paths: list[Path] = []
    prefixes: list[Path] = [()]
    items = re.findall(r"([^,()]*)(\(|\)*,?)", text.replace(" ", ""))[:-1] if len(text) <= MAX_CHARACTERS else []
    for written, ending in items:
        path = (*prefixes[-1], *written.split("/"))
        if len(path) > MAX_DEPTH or not _exists(path, model) or ending.count(")") >= len(prefixes):
            raise _invalid(written)
        (prefixes if ending == "(" else paths).append(path)
        del prefixes[len(prefixes) - ending.count(")") :]
    if len(prefixes) > 1 or not paths or any(ending.endswith(")") for _, ending in items[:-1]):
        raise _invalid(text)
    return frozenset(paths)


def _exists(path: Path, model: type[BaseModel] | None) -> bool:
    for name in path:
        if model is None or name == "*":
            return all(path)
        fields = {field.alias: field for field in model.model_fields.values()}
        if name not in fields:
            return False
        model = _model_in(fields[name].annotation)
    return True


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)


def select(value: Any, paths: frozenset[Path]) -> Any:
    if () in paths or not isinstance(value, dict | list):
        return value
    if isinstance(value, list):
        return [select(item, paths) for item in value]
    return {key: select(item, rest) for key, item in value.items() if (rest := _below(paths, key))}


@lru_cache(maxsize=256)  # every item of a list asks the same
def _below(paths: frozenset[Path], key: str) -> frozenset[Path]:
    return frozenset(path[1:] for path in paths if path[0] in (key, "*"))


def _invalid(selection: str) -> GoogleError:
    return GoogleError(400, "invalidParameter", f"Invalid field selection {selection[:100]}", parameter="fields")
