"""The types of Sheets' API, and the form in which Google keeps and gives their values."""

from collections.abc import Callable, Sequence
from pathlib import Path
from struct import pack, unpack
from typing import Any

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.common.field_masks import FieldPath
from soundstage_replicas.services.google.common.messages import Types, updated

TYPES = Types(Path(__file__).with_name("types.json"), "google.apps.sheets.v4")

PLACES = "GridRange", "DimensionRange", "GridCoordinate"
# In these, a value of zero or false differs from none.
_EXPLICIT = {
    *PLACES,
    "TextFormat",
    "TextRotation",
    "ExtendedValue",
    "DeveloperMetadataLocation",
    "SortSpec",
    "FilterSpec",
}


def mapped(kind: str, value: Any, change: Callable[[str, Json], Json | None]) -> Any:
    """With each object in it changed, the innermost first. `change` is given its type, and removes it with None."""
    if kind[0] == "[":
        return [it for item in value if (it := mapped(kind[1:-1], item, change)) is not None]
    if kind[0] == "{":
        return {key: mapped(kind[1:-1], it, change) for key, it in value.items()}
    if not (fields := TYPES.fields.get(kind)):
        return value
    inner = ((name, mapped(fields[name], it, change)) for name, it in value.items())
    return change(kind, {name: it for name, it in inner if it is not None})


def stored(kind: str, value: Json) -> Json:
    """With both forms of each colour, in 8 bits, and with the sheet of each range."""
    return mapped(kind, value, _stored) or {}


def public(kind: str, value: Json) -> Json:
    """Google leaves out the id of sheet 0, and most else that is zero."""

    def change(kind: str, fields: Json) -> Json:
        if kind in _EXPLICIT:
            return {name: it for name, it in fields.items() if (name, it) != ("sheetId", 0) or kind not in PLACES}
        return {name: it for name, it in fields.items() if it not in (0, "", [])}

    return dict(mapped(kind, value, change))


def masked(kind: str, current: Json, new: Json, paths: Sequence[FieldPath]) -> Json:
    """As `updated`, where to set one form of a colour sets the other."""
    twins = [
        (*path[:at], name.removesuffix("Style") if name.endswith("Style") else f"{name}Style")
        for path in paths
        for at, name in enumerate(path)
        if name != "rgbColor" and name != "themeColor" and name.lower().endswith(("color", "colorstyle"))
    ]
    return updated(current, stored(kind, new), [*paths, *(it for it in twins if TYPES.has_path(kind, it))])


def _stored(kind: str, fields: Json) -> Json | None:
    if kind == "Color":
        return {name: level for name, it in fields.items() if name != "alpha" and (level := _level(it))}
    if kind == "ColorStyle":
        return fields or None
    if kind in PLACES:
        return {"sheetId": 0, **fields}
    for name in (name for name, it in TYPES.fields[kind].items() if it == "Color"):
        if (color := fields.get(f"{name}Style", {}).get("rgbColor")) is not None:
            fields[name] = color
        elif name in fields and f"{name}Style" in TYPES.fields[kind]:
            fields.setdefault(f"{name}Style", {"rgbColor": fields[name]})
    return fields


def _level(share: float) -> float:
    """The shortest spelling of a float of 32 bits, as Google's replies have."""
    level = pack("f", (int(max(-1e6, min(share, 1e6)) * 255 + 1e-4) % 256) / 255)
    (exact,) = unpack("f", level)
    short = next(it for digits in range(10) if pack("f", it := round(exact, digits + 1)) == level)
    return int(short) if short.is_integer() else float(short)
