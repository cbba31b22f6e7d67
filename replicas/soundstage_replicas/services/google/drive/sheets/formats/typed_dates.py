"""Dates, times and durations as people type them. Each gets a pattern that spells it as it was typed."""

import re
from datetime import date
from typing import NamedTuple

from soundstage_replicas.services.google.drive.sheets.formats.dates import DAY_SECONDS, MONTHS, WEEKDAYS, serial_of


class Typed(NamedTuple):
    number: float
    kind: str  # of NumberFormat
    pattern: str


_FLAGS = re.IGNORECASE | re.ASCII
_TIME = re.compile(
    r"(?P<h>\d{1,9})(?::(?P<m>\d\d?)(?::(?P<s>\d\d?)(?P<decimals>\.\d{1,9})?)?)?(?:(?P<gap> ?)(?P<noon>[ap])m)?", _FLAGS
)
_DATE_AND_TIME = re.compile(r"(.+?)(,? +|(?<=\d)T)(\d\d?(?::[\d:.]+(?: ?[ap]m)?| ?[ap]m))", _FLAGS)
_DATE_WORDS = re.compile(r"(\d+|[a-z]+)", _FLAGS)
_DATE_GAP = re.compile(r"[-/]|\.?,? +|,")
_MONTH_NUMBERS = {it.lower(): number for number, name in enumerate(MONTHS, 1) for it in (name, name[:3])} | {"sept": 9}
_WEEKDAY = re.compile(rf"({'|'.join(f'{it}|{it[:3]}' for it in WEEKDAYS)})(,? +)", _FLAGS)
# The orders to try, by the shape of the words: a month's Name, a Year of four digits, or a short number.
_ORDERS = {
    "nnn": ["mdy"],
    "nnY": ["mdy"],
    "Ynn": ["ymd"],
    "YNn": ["ymd"],
    "NnY": ["mdy"],
    "Nnn": ["mdy"],
    "nNY": ["dmy"],
    "nNn": ["dmy"],
    "nn": ["md"],
    "Nn": ["md", "my"],
    "nN": ["dm"],
    "nY": ["my"],
    "NY": ["my"],
    "Yn": ["ym"],
}


def typed_moment(text: str, today: date, is_day_first: bool) -> Typed | None:
    """The serial number of a date, a time, both or a duration. A date with no year is in that of `today`."""
    if found := _time(text) or _date(text, today, is_day_first):
        return found
    parts = _DATE_AND_TIME.fullmatch(text)
    day, time = (_date(parts[1], today, is_day_first), _time(parts[3])) if parts else (None, None)
    if not (parts and day and time) or time.number >= 1:
        return None
    # After a space, Sheets drops the hour's leading zero.
    clock = time.pattern.lstrip("h")
    rest = f'"T"hh{clock}' if parts[2] in "Tt" else f"{parts[2]}h{clock}"
    return Typed(day.number + time.number, "DATE_TIME", day.pattern + rest)


def _time(text: str) -> Typed | None:
    found = _TIME.fullmatch(text.removeprefix("-"))
    if not found or not (found["m"] or found["noon"]):
        return None
    hours, minutes, seconds = (int(found[it] or 0) for it in "hms")
    is_negative = text.startswith("-")
    if minutes > 59 or seconds > 59 or (found["noon"] and (hours > 12 or is_negative)):
        return None
    if found["noon"]:
        hours = hours % 12 + (12 if found["noon"] in "pP" else 0)
    number = (hours * 3600 + minutes * 60 + seconds + float(found["decimals"] or 0)) / DAY_SECONDS
    decimals = ".000" if found["decimals"] else ""
    if hours > 23 or is_negative:
        return Typed(-number if is_negative else number, "TIME", f"[h]:mm:ss{decimals}")
    pattern = ("hh" if _is_padded(found["h"]) else "h") + (":mm" if found["m"] else "") + (":ss" if found["s"] else "")
    return Typed(number, "TIME", pattern + decimals + (f"{found['gap']}am/pm" if found["noon"] else ""))


def _date(text: str, today: date, is_day_first: bool) -> Typed | None:
    start = ""
    if weekday := _WEEKDAY.match(text):
        start, text = ("ddd" if len(weekday[1]) == 3 else "dddd") + weekday[2], text[weekday.end() :]
    pieces = _DATE_WORDS.split(text)
    words, gaps = pieces[1::2], pieces[2:-1:2]
    shape = "".join(map(_shape, words))
    if shape not in _ORDERS or pieces[0] or pieces[-1] or not _are_gaps(gaps, "N" in shape, is_day_first):
        return None
    for order in _ORDERS[shape]:
        if is_day_first and shape in ("nn", "nnn", "nnY"):
            order = order.replace("md", "dm")
        if day := _day(dict(zip(order, words, strict=True)), today):
            is_padded = _pads(order, words, is_day_first)
            tokens = [_token(letter, word, is_padded) for letter, word in zip(order, words, strict=True)]
            return Typed(serial_of(day), "DATE", start + "".join(map(str.__add__, tokens, [*gaps, ""])))
    return None


def _shape(word: str) -> str:
    if word.isdigit():
        return {1: "n", 2: "n", 4: "Y"}.get(len(word), "?")
    return "N" if word.lower() in _MONTH_NUMBERS else "?"


def _are_gaps(gaps: list[str], has_name: bool, is_day_first: bool) -> bool:
    if has_name:
        return all(_DATE_GAP.fullmatch(it) for it in gaps)
    return set(gaps) in ({"/"}, {"-"}) or (is_day_first and gaps == [".", "."])


def _day(words: dict[str, str], today: date) -> date | None:
    year = int(words.get("y", today.year))
    if len(words.get("y", "")) == 1:
        return None
    if len(words.get("y", "")) == 2:
        year += 2000 if year < 30 else 1900
    elif "d" not in words and year < 1900:  # 1234-5 is a code
        return None
    try:
        return date(year, _MONTH_NUMBERS.get(words["m"].lower()) or int(words["m"]), int(words.get("d", 1)))
    except ValueError:
        return None


def _is_padded(word: str) -> bool:
    return len(word) == 2 and word.startswith("0")


def _pads(order: str, words: list[str], is_day_first: bool) -> bool:
    """Whether day and month get a leading zero. Where the text leaves it open, the custom for its order decides."""
    numbers = [word for letter, word in zip(order, words, strict=True) if letter != "y" and word.isdigit()]
    if any(len(it) == 1 for it in numbers):
        return False
    return any(map(_is_padded, numbers)) or (len(numbers) + 1 == len(order) and (order[0] == "y" or is_day_first))


def _token(letter: str, word: str, is_padded: bool) -> str:
    if letter == "y":
        return "y" * len(word)
    if not word.isdigit():
        return "mmmm" if word.title() in MONTHS else "mmm"
    return letter * 2 if is_padded or _is_padded(word) else letter
