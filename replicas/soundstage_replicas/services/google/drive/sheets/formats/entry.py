"""What Sheets makes of the text that a person types in a cell, and the way back."""

import math
import re
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.drive.sheets.formats import DATE_TYPES, Value
from soundstage_replicas.services.google.drive.sheets.formats.dates import DAY_SECONDS, is_serial
from soundstage_replicas.services.google.drive.sheets.formats.display import pattern_of, shown, type_of
from soundstage_replicas.services.google.drive.sheets.formats.locales import default_pattern, is_day_first
from soundstage_replicas.services.google.drive.sheets.formats.numbers import MAX_DIGITS, decimal_of
from soundstage_replicas.services.google.drive.sheets.formats.typed_dates import Typed, typed_moment

_MAX_NUMBER_LENGTH = 64  # longer text is no number and no date
_BOOLEANS = {"true": True, "false": False}
_DIGIT = re.compile(r"[0-9]")
_NUMBER = re.compile(
    r"""(?P<sign>[-+]?) (?:(?P<before>[$£€¥₹])\ ?(?P<late_sign>-?))?
    (?P<digits>(?:\d+(?:,\d{3})*)(?:\.\d*)?|\.\d+) (?P<exponent>[eE][-+]?\d{1,3})?
    (?:\ ?(?P<percent>%)|(?P<after>\ ?[$£€¥₹]))?""",
    re.VERBOSE | re.ASCII,
)


class Entry(NamedTuple):
    value: Value | None  # None for a formula, and for no text at all
    formula: str | None  # starts with "="
    number_format: Json | None  # the NumberFormat that the spelling implies


def parse_entry(text: str, today: date, locale: str = "en_US") -> Entry:
    """Reads text as USER_ENTERED does. What is no formula, boolean, number or date stays as it is.

    Args:
        text: What was typed. An apostrophe in front makes the rest text.
        today: Gives its year to a date that has none.
        locale: The spreadsheet's, which decides whether the day or the month comes first.
    """
    if not text:
        return Entry(None, None, None)
    if text[0] == "'":
        return Entry(text[1:], None, None)
    if text[0] == "=" and len(text) > 1:
        return Entry(None, text, None)
    bare = text.strip(" \xa0")
    if len(bare) <= _MAX_NUMBER_LENGTH:
        if bare.lower() in _BOOLEANS:
            return Entry(_BOOLEANS[bare.lower()], None, None)
        if _DIGIT.search(bare) and (typed := _number(bare) or typed_moment(bare, today, is_day_first(locale))):
            number_format = {"type": typed.kind, "pattern": typed.pattern} if typed.pattern else None
            return Entry(whole_if_possible(typed.number), None, number_format)
    if text[0] == "+" and bare.strip("+") and not bare[1:].isdigit():
        return Entry(None, f"={text}", None)
    return Entry(text, None, None)


def typed_again(value: Value, number_format: Json | None, locale: str = "en_US") -> str:
    """The text that gives a value when it is typed, as the formula bar has it.

    Args:
        value: The cell's value. Text that would be read as something else gets an apostrophe.
        number_format: The cell's, which says whether a number is a date, a time or a percentage.
        locale: The spreadsheet's.
    """
    if isinstance(value, str):
        # A leap year, since 2/29 is a date in some years.
        return value if not value or parse_entry(value, date(2000, 1, 1), locale).value == value else f"'{value}"
    if isinstance(value, bool) or shown(value, None) == "#NUM!":
        return shown(value, None)
    kind = type_of(pattern_of(number_format, locale))
    if kind in DATE_TYPES and is_serial(value):
        return shown(value, {"pattern": _moment_pattern(value, kind, locale)})
    return f"{_in_full(decimal_of(value).scaleb(2))}%" if kind == "PERCENT" else _in_full(decimal_of(value))


def whole_if_possible(number: float) -> int | float:
    """A whole number as an int, as far as floats hold every whole number."""
    return int(number) if abs(number) <= 2**53 and number == int(number) else number


def _in_full(number: Decimal) -> str:
    return format(number.normalize(), "f" if -20 < number.adjusted() < MAX_DIGITS else "E")


def _moment_pattern(serial: float, kind: str, locale: str) -> str:
    seconds = "ss.000" if round(serial * DAY_SECONDS * 1000) % 1000 else "ss"
    if kind == "TIME" and not 0 <= serial < 1:
        return f"[h]:mm:{seconds}"
    return default_pattern("DATE_TIME" if kind == "DATE" and serial % 1 else kind, locale).replace("ss", seconds)


def _number(text: str) -> Typed | None:
    is_bracketed = text[0] == "(" and text[-1] == ")"
    found = _NUMBER.fullmatch(text[1:-1] if is_bracketed else text)
    if not found:
        return None
    signs = found["sign"] + (found["late_sign"] or "") + ("-" if is_bracketed else "")
    if len(signs) > 1 or (found["before"] and (found["percent"] or found["after"])):
        return None
    digits = found["digits"].replace(",", "")
    if found[0].lstrip("+-").isdigit() and len(digits.lstrip("0")) > MAX_DIGITS:
        return None  # an account's number, say, which would lose its last digits
    number = float(Decimal(digits + (found["exponent"] or "")).scaleb(-2 if found["percent"] else 0))
    return Typed(-number if signs == "-" else number, *_number_format(found)) if math.isfinite(number) else None


def _number_format(found: re.Match[str]) -> tuple[str, str]:
    decimals = ".00" if "." in found["digits"].rstrip(".") else ""
    if found["percent"]:
        return "PERCENT", f"0{decimals}%"
    if found["before"]:
        return "CURRENCY", f'"{found["before"]}"#,##0{decimals}'
    if found["after"]:
        return "CURRENCY", f'#,##0{decimals}"{found["after"]}"'
    if found["exponent"]:
        return "SCIENTIFIC", "0.00E+00"
    return "NUMBER", f"#,##0{decimals}" if "," in found["digits"] else ""
