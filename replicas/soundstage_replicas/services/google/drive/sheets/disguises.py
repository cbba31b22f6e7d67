"""Formats that hide what a cell holds, or show something else."""

import re
from typing import Any

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.drive.legibility import BLACK, WHITE, is_legible
from soundstage_replicas.services.google.drive.sheets.formats import DATE_TYPES

THEME = {"TEXT": "000000", "BACKGROUND": "ffffff", "ACCENT1": "4285f4", "ACCENT2": "ea4335", "ACCENT3": "fbbc04"}
THEME |= {"ACCENT4": "34a853", "ACCENT5": "ff6d01", "ACCENT6": "46bdc6", "LINK": "1155cc"}

_LITERAL = re.compile(r'"([^"]*)"|\\(.)')
_BRACKETED = re.compile(r"\[[^\]]*\]")
_NUMBER = re.compile(r"\d*\.?\d+(?:E[+-]?\d+)?", re.IGNORECASE)


def is_disguised(value: Any, shown: str, style: Json) -> bool:
    """Whether the `style` of a cell, which is CellData, keeps a person from reading its value."""
    look = style.get("userEnteredFormat", {})
    paper, font = _rgb(look, "backgroundColor"), look.get("textFormat", {})
    runs: list[Json] = [{}, *(it.get("format", {}) for it in style.get("textFormatRuns", ()))]
    for it in runs:
        ink = next(
            (found for found in (_rgb(own, "foregroundColor") for own in (it, font)) if found is not None), BLACK
        )
        size, is_struck = (it.get(name, font.get(name)) for name in ("fontSize", "strikethrough"))
        if not is_legible(ink, WHITE if paper is None else paper, size, is_struck=bool(is_struck)):
            return True
    return "numberFormat" in look and _is_misshown(value, shown, look["numberFormat"])


def _rgb(owner: Json, name: str) -> Json | None:
    style: Json = owner.get(f"{name}Style", {})
    if digits := THEME.get(style.get("themeColor", "")):
        return {channel: it / 255 for channel, it in zip(WHITE, bytes.fromhex(digits), strict=True)}
    color: Json | None = style.get("rgbColor", owner.get(name))
    return color


def _is_misshown(value: Any, shown: str, number_format: Json) -> bool:
    """To round a number, or to give it a unit, still shows it."""
    pattern = number_format.get("pattern", "")
    if "[white]" in pattern.lower():
        return True
    if type(value) not in (int, float):
        return isinstance(value, str) and shown.strip() != value.strip()
    if any(it.isdigit() for groups in _LITERAL.findall(pattern) for it in "".join(groups)):
        return True
    bare = _BRACKETED.sub("", _LITERAL.sub("", pattern))
    if not shown.strip() or not any(map(str.isdigit, shown)):
        return value != 0 and not re.search("mmm|ddd", bare, re.IGNORECASE)
    if re.search("[ymdhs]", bare, re.IGNORECASE):
        return bool(re.search("[1-9]", bare))
    if "/" in bare or (not pattern and number_format.get("type") in DATE_TYPES):
        return False
    return not _is_rounded(
        abs(value) * (100 if "%" in shown else 1), shown, is_scaled=bool(re.search(r",(?![#0?])", bare))
    )


def _is_rounded(number: float, shown: str, *, is_scaled: bool) -> bool:
    """Digits may stand apart, as in a telephone number."""
    found = _NUMBER.search(re.sub(r"(?<=\d)[^\d.Ee]+(?=\d)", "", shown))
    seen = float(found[0]) if found else 0
    scales = (1, 1e3, 1e6, 1e9) if is_scaled else (1,)
    return any(abs(seen - number / it) <= max(0.5, seen * 0.05 * ("E" in shown)) for it in scales)
