"""Other ways to write a value, and wrong values that resemble it, with which a task is put to the test."""

import re
from decimal import Decimal

from soundstage_replicas.grading.facts.dates import MONTHS, WEEKDAYS
from soundstage_replicas.grading.facts.quantities import CURRENCIES
from soundstage_replicas.grading.facts.spelling import fold
from soundstage_replicas.grading.facts.values import QUANTITIES, Day, Value
from soundstage_replicas.grading.facts.vocabulary import Vocabulary

_NO_BREAK = str.maketrans({" ": "\u00a0", "-": "\u2011"})


def respellings(value: Value) -> list[str]:
    """A few other usual spellings, each of which can stand in the value's place."""
    spellings = [*_spellings(value), value.text.translate(_NO_BREAK)]
    return [it for it in dict.fromkeys(spellings) if it != value.text]


def _spellings(value: Value) -> list[str]:
    first = value.readings[0]
    match value.kind:
        case "identifier":
            return [f"{first[0]}\u2011{first[1]}", f"{first[0].lower()}-{first[1]}"]
        case "date" if first.month and len(set(value.readings)) == 1:
            month, year = MONTHS[first.month - 1], f" {first.year}" if first.year else ""
            return [f"{first.day} {month[:3]}{year}", f"{month}\u00a0{_ordinal(first.day)}{year and ','}{year}"]
        case "weekday":
            return [WEEKDAYS[first], WEEKDAYS[first][:3] if first < 5 else WEEKDAYS[first].upper()]
        case "time" if len(value.readings) == 1:
            hour, minute = divmod(first, 60)
            clock, half = f"{(hour - 1) % 12 + 1}:{minute:02}", "am" if hour < 12 else "pm"
            return [f"{hour:02}:{minute:02}", f"{clock.removesuffix(':00')}{half}", f"{clock}\u202f{half.upper()}"]
        case "amount":
            code, name = CURRENCIES[value.currency][:2]
            return [f"{code.upper()}\u00a0{first:,f}", f"{first:f} {name}", _written(value, first)]
        case "percent":
            return [f"{first:f} percent", f"{first:f}\u00a0%"]
        case "number":
            return [f"{first:,f}", f"{first:f}"]
        case "person":
            return [value.text.upper(), fold(value.text).title()]
    return []


def rival_of(value: Value, vocabulary: Vocabulary) -> str | None:
    """A plausible other value of the same kind, or None if there is none."""
    first = value.readings[0]
    match value.kind:
        case "identifier":
            return f"{first[0]}-{first[1] + 11}"
        case "date":
            return _date(_later(first))
        case "weekday":
            return WEEKDAYS[int(first + 1) % 5]
        case "time":
            return f"{(first // 60 + 2) % 24:02}:{first % 60:02}"
        case "person":
            names = (name for it in vocabulary.people for name in it.names if " " in name)
            return next((it for it in names if first.isdisjoint(vocabulary.find(it))), None)
    return _written(value, first + max(1, abs(first) // 5))


def lookalike_of(value: Value) -> str | None:
    """A wrong value that holds the right one's characters, as 19200 holds 9200, or None if there is none."""
    if value.kind == "identifier":
        return f"{value.text}9"
    digits = re.search(r"\d[\d,]*", value.text)
    if value.kind in QUANTITIES and digits:
        lead = "10," if len(digits[0].partition(",")[0]) == 3 else "1"
        return f"{value.text[: digits.start()]}{lead}{value.text[digits.start() :]}"
    if value.kind == "date" and value.readings[0].day <= 2 and re.fullmatch(r"\D+ \d", value.text):
        return f"{value.text}8"
    if value.kind == "time" and re.match(r"[12]\D", value.text):
        return f"1{value.text}"
    return None


def _written(value: Value, size: Decimal) -> str:
    digits = f"{size:,f}" if "," in value.text or value.currency else f"{size:f}"
    return f"{value.currency}{digits}{'%' if value.kind == 'percent' else ''}"


def _later(day: Day) -> Day:
    """By a week or a little more. Always later, so that an audit's finding does not turn on the day of the month."""
    if day.day <= 21:
        return day._replace(day=day.day + 7)
    return Day(None, day.month and day.month % 12 + 1, day.day - 21)


def _date(day: Day) -> str:
    return f"{MONTHS[day.month - 1]} {day.day}" if day.month else f"the {_ordinal(day.day)}"


def _ordinal(day: int) -> str:
    return f"{day}{'th' if 11 <= day <= 13 else {1: 'st', 2: 'nd', 3: 'rd'}.get(day % 10, 'th')}"
