"""The formatted value of a cell."""

import operator
import sys
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.drive.sheets.formats import Value
from soundstage_replicas.services.google.drive.sheets.formats.dates import DateLayout, is_serial
from soundstage_replicas.services.google.drive.sheets.formats.locales import default_pattern
from soundstage_replicas.services.google.drive.sheets.formats.numbers import NumberLayout, automatic
from soundstage_replicas.services.google.drive.sheets.formats.tokens import Token, sections_of

MAX_PATTERN_LENGTH = 255  # Excel's limit. A longer pattern is ignored.
_MAX_TEXT_COPIES = 4  # of a cell's text that `@@@...` shows

_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
# The conditions of sections that state none, by how many sections there are for numbers.
_IMPLIED: list[tuple[str, ...]] = [(), ("",), (">=0", "<0"), (">0", "<0", "")]


class _Section(NamedTuple):
    compare: Callable[[float, float], bool] | None  # None takes any number
    bound: float
    layout: DateLayout | NumberLayout
    is_signed: bool  # False where only negative numbers come, since the section then spells its own sign


class _Pattern(NamedTuple):
    numbers: list[_Section]
    text: list[Token] | None


def shown(value: Value, number_format: Json | None, locale: str = "en_US") -> str:
    """The text that a person sees in a cell.

    Args:
        value: The cell's value. A date outside the years 1 to 9999 is shown as a number.
        number_format: A NumberFormat, or None for the automatic format.
        locale: The spreadsheet's, which gives the pattern when the format has only a type.
    """
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    pattern = pattern_of(number_format, locale)
    if isinstance(value, str):
        return _shown_text(value, _parsed(pattern).text) if pattern else value
    if not abs(value) <= sys.float_info.max:
        return "#NUM!"
    for compare, bound, layout, is_signed in _parsed(pattern).numbers if pattern else ():
        if compare is None or compare(value, bound):
            if isinstance(layout, DateLayout) and not (is_serial(value) and (is_signed or is_serial(-value))):
                break
            return layout(value if is_signed else abs(value))
    return automatic(value)


def pattern_of(number_format: Json | None, locale: str = "en_US") -> str:
    """The pattern that a NumberFormat stands for, or "" for the automatic format."""
    if not number_format:
        return ""
    pattern: str = number_format.get("pattern") or default_pattern(number_format.get("type"), locale)
    return pattern if len(pattern) <= MAX_PATTERN_LENGTH else ""


@lru_cache(maxsize=1024)
def type_of(pattern: str) -> str:
    """The type of NumberFormat that suits a pattern."""
    tokens = sections_of(pattern[:MAX_PATTERN_LENGTH])[0]
    kinds = {it.kind for it in tokens}
    letters = {it.text[0].lower() for it in tokens if it.kind == "date"}
    if letters & {"h", "s"} or kinds & {"elapsed", "noon"}:
        return "DATE_TIME" if letters & {"y", "d"} else "TIME"
    if letters:
        return "DATE"
    for kind, name in (("%", "PERCENT"), ("exponent", "SCIENTIFIC"), ("@", "TEXT")):
        if kind in kinds:
            return name
    return "CURRENCY" if any(sign in it.text for it in tokens for sign in "$£€¥₹") else "NUMBER"


def _shown_text(text: str, tokens: list[Token] | None) -> str:
    if tokens is None or sum(it.kind in ("@", "general") for it in tokens) > _MAX_TEXT_COPIES:
        return text
    return "".join(text if it.kind in ("@", "general") else it.text for it in tokens)


@lru_cache(maxsize=1024)
def _parsed(pattern: str) -> _Pattern:
    sections = sections_of(pattern)[:4]
    text = sections.pop() if len(sections) == 4 or ("@", "@") in sections[-1] else None
    implied = _IMPLIED[len(sections)]
    if len(sections) == 2 and any(it.kind == "condition" for it in sections[0]):
        implied = ("", "")  # the second section takes whatever the first does not
    return _Pattern([_section(*it) for it in zip(sections, implied, strict=True)], text)


def _section(tokens: list[Token], implied: str) -> _Section:
    condition = next((it.text for it in tokens if it.kind == "condition"), implied)
    tokens = [it for it in tokens if it.kind != "condition"]
    is_date = any(it.kind in ("date", "elapsed", "noon") for it in tokens)
    layout = DateLayout(tokens) if is_date else NumberLayout(tokens)
    if not condition:
        return _Section(None, 0, layout, is_signed=True)
    number = condition.lstrip("<>=")
    sign, bound = condition.removesuffix(number), float(number)
    is_negative = (sign == "<" and bound <= 0) or (sign in ("<=", "=") and bound < 0)
    return _Section(_COMPARISONS[sign], bound, layout, not is_negative)
