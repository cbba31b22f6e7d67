"""Many wordings of one statement, which can be both written and read back.

Phrases are text with one wording on each line. `[a|b]` is a choice, and `{name}` is a slot for a value.
"""

import re
from collections.abc import Callable, Sequence
from datetime import date
from functools import cache

YEAR = 2026  # every world's present, and the year of a date that gives none

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]*"
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? "
_CHOICE = re.compile(r"\[([^\[\]]*)\]")
_TOKEN = re.compile(r"([\[\]|]|\{\w+\})")
# What a slot can hold, by its name without any final digit. Others hold any text.
_SLOTS = {
    "issue": r"[A-Z]+-\d+",
    "subject": r'[A-Z]+-\d+|"[^"]+"',
    "day": rf"\d{{4}}-\d\d-\d\d|(?:{_WEEKDAY})?(?:{_MONTH} \d\d?|\d\d? {_MONTH})",
    "time": r"\d\d?:\d\d",
    "amount": r"\$\d+(?:,\d{3})*(?:\.\d\d)?",
    "number": r"\d+",
    "person": r"<@\w+>|[^\W\d]+ [^\W\d]+(?: \(\S+@\S+\))?",
}


@cache
def wordings(phrases: str) -> list[str]:
    return phrases.strip().split("\n")


def settle(text: str, choose: Callable[[Sequence[str]], str]) -> str:
    """The text with each of its choices made."""
    count = 1
    while count:
        text, count = _CHOICE.subn(lambda it: choose(it[1].split("|")), text)
    return text


def read(phrases: str, text: str) -> dict[str, str] | None:
    """The slots of the first line of `text` that is one of the `phrases`."""
    return next(iter(read_all(phrases, text)), None)


def read_all(phrases: str, text: str) -> list[dict[str, str]]:
    """The slots of each line of `text` that is one of the `phrases`."""
    return [
        {name.partition("__")[0]: value for name, value in found.groupdict().items() if value is not None}
        for found in _pattern(phrases).finditer(text)
    ]


def says(phrases: str, text: str) -> bool:
    """Whether a line of `text` is one of the `phrases`."""
    return bool(_pattern(phrases).search(text))


def day_spellings(day: date) -> list[str]:
    long, short = f"{day:%B} {day.day}", f"{day:%b} {day.day}"
    return [long, long, short, f"{day.day} {day:%B}", f"{day:%A}, {long}", f"{day:%a} {short}", day.isoformat()]


def read_day(text: str) -> date:
    """The date that `text` starts with, or gives in words."""
    if re.match(r"\d{4}-", text):
        return date.fromisoformat(text[:10])
    month = re.findall(rf"\b{_MONTH}", text.lower())[0]
    return date(YEAR, _MONTHS.index(month[:3]) + 1, int(re.findall(r"\d+", text)[0]))


def dollars(amount: int) -> str:
    return f"${amount:,}"


def read_number(text: str) -> int:
    """The whole number or amount of dollars in `text`."""
    return int(re.findall(r"\d+", text.replace(",", ""))[0])


@cache
def _pattern(phrases: str) -> re.Pattern[str]:
    tokens = _TOKEN.split("|".join(wordings(phrases)))
    body = "".join(_token_pattern(token, index) for index, token in enumerate(tokens))
    # People leave out a full stop and add an emoji, and a document has bullets.
    return re.compile(rf"^(?:- )?(?:{body})(?: :\w+:)?$", re.IGNORECASE | re.MULTILINE)


def _token_pattern(token: str, index: int) -> str:
    if token.startswith("{"):
        name = token[1:-1]
        return f"(?P<{name}__{index}>{_SLOTS.get(name.rstrip('0123456789'), '.+?')})"
    return {"[": "(?:", "]": ")", "|": "|"}.get(token) or re.escape(token).replace(r"\.", r"\.?")
