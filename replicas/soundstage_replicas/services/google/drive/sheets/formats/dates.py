"""Serial numbers, and how a pattern of date and time shows them."""

import math
from collections.abc import Callable
from datetime import date

from soundstage_replicas.services.google.drive.sheets.formats.tokens import Token

MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
DAY_SECONDS = 86_400

_DAY_ZERO = date(1899, 12, 30).toordinal()
_FIRST, _LAST = date.min.toordinal() - _DAY_ZERO, date.max.toordinal() - _DAY_ZERO
_UNIT_SECONDS = {"h": 3600, "m": 60, "s": 1}
_TIMED = ("date", "elapsed")


def serial_of(day: date) -> int:
    return day.toordinal() - _DAY_ZERO


def is_serial(number: float) -> bool:
    """Whether a number falls in the years 1 to 9999, even when it is rounded to a second."""
    return _FIRST <= number < _LAST + 1 - 0.6 / DAY_SECONDS


class DateLayout:
    """A section that shows a date, a time of day or a duration."""

    def __init__(self, tokens: list[Token]) -> None:
        self._parts = _with_minutes(_with_decimals(tokens))
        self._places = max((len(it.text) for it in self._parts if it.kind == "decimals"), default=0)
        self._has_noon = any(it.kind == "noon" for it in tokens)
        self._largest = max((_UNIT_SECONDS[it.text[0].lower()] for it in tokens if it.kind == "elapsed"), default=0)

    def __call__(self, number: float) -> str:
        scale = 10**self._places
        ticks = math.floor((abs(number) if self._largest else number) * DAY_SECONDS * scale + 0.5)
        seconds, rest = divmod(ticks, scale)
        day = date.fromordinal(_DAY_ZERO + (0 if self._largest and number < 0 else seconds // DAY_SECONDS))
        decimals = str(rest).zfill(self._places)
        text = "".join([self._part(it, day, seconds, decimals) for it in self._parts])
        return f"-{text}" if self._largest and number < 0 and ticks else text

    def _part(self, token: Token, day: date, seconds: int, decimals: str) -> str:
        kind, text = token
        if kind in _CALENDAR:
            return _CALENDAR[kind](day, len(text))
        if kind == "h":
            hour = seconds // 3600 % 24
            return str((hour % 12 or 12) if self._has_noon else hour).zfill(min(len(text), 2))
        if kind in ("minute", "s"):
            return str(seconds // _UNIT_SECONDS[kind[0]] % 60).zfill(min(len(text), 2))
        if kind == "elapsed":
            unit = _UNIT_SECONDS[text[0].lower()]
            return str(seconds // unit if unit == self._largest else seconds // unit % 60).zfill(len(text))
        if kind == "noon":
            return (text.upper() if len(text) > 3 else text).split("/")[seconds // 43_200 % 2]
        return f".{decimals[: len(text)]}" if kind == "decimals" else text


def _year(day: date, width: int) -> str:
    return f"{day.year % 100:02}" if width < 3 else f"{day.year:04}"


def _month(day: date, width: int) -> str:
    return str(day.month).zfill(width) if width < 3 else MONTHS[day.month - 1][: {3: 3, 5: 1}.get(width)]


def _day(day: date, width: int) -> str:
    return str(day.day).zfill(width) if width < 3 else WEEKDAYS[day.weekday()][: 3 if width == 3 else None]


_CALENDAR: dict[str, Callable[[date, int], str]] = {"y": _year, "m": _month, "d": _day}


def _with_decimals(tokens: list[Token]) -> list[Token]:
    """Joins a point and up to three zeros after it into the decimals of a second."""
    parts: list[Token] = []
    for token in tokens:
        last = parts[-1] if parts else token
        if token == ("digit", "0") and last.kind == ".":
            parts[-1] = Token("decimals", "0")
        elif token == ("digit", "0") and last.kind == "decimals" and len(last.text) < 3:
            parts[-1] = Token("decimals", last.text + "0")
        else:
            parts.append(token)
    return parts


def _with_minutes(tokens: list[Token]) -> list[Token]:
    """Names each date token by its letter. `m` is minutes after hours or before seconds, and otherwise the month."""
    places = [index for index, it in enumerate(tokens) if it.kind in _TIMED]
    letters = ["", *(tokens[it].text[0].lower() for it in places), ""]
    parts = list(tokens)
    for index, before, letter, after in zip(places, letters, letters[1:], letters[2:], strict=False):
        kind, text = tokens[index]
        if kind == "date":
            is_minute = letter == "m" and len(text) < 3 and (before == "h" or after == "s")
            parts[index] = Token("minute" if is_minute else letter, text)
    return parts
