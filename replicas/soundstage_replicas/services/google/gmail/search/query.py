"""Gmail's grammar. As there, no query is refused for its form: what cannot be read as an operator is text."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta

from soundstage_replicas.plugin import Row, format_time
from soundstage_replicas.services.google.common.errors import invalid_argument
from soundstage_replicas.services.google.common.words import words
from soundstage_replicas.services.google.gmail.schema import Call
from soundstage_replicas.services.google.gmail.search.facets import PLACES
from soundstage_replicas.services.google.gmail.search.terms import (
    NOTHING,
    All,
    Around,
    Bound,
    Mark,
    Not,
    Phrase,
    Term,
    any_of,
)
from soundstage_replicas.services.google.gmail.system_labels import CATEGORIES, FLAGS

MAX_CHARACTERS, MAX_TERMS, MAX_DEPTH, MAX_DISTANCE = 10_000, 500, 30, 100

_OPERATORS: tuple[str, ...] = (*PLACES[1:], "deliveredto", "label", "l", "in", "is", "has", "category", "rfc822msgid")
_OPERATORS += "after", "before", "newer", "older", "newer_than", "older_than", "size", "larger", "smaller"
_TOKEN = re.compile(
    rf"""(?i:(?:{"|".join(_OPERATORS)}):)|[(){{}}]|-(?=\S)|["“”][^"“”]*["“”]?|[^\s(){{}}"“”]+""",
)
_PACIFIC = ZoneInfo("America/Los_Angeles")
_DATE = re.compile(r"(?P<y>\d{4})[/.-](?P<m>\d\d?)[/.-](?P<d>\d\d?)|(?P<M>\d\d?)/(?P<D>\d\d?)/(?P<Y>\d{4})", re.ASCII)
_AGES = {"h": "hours", "d": "days", "m": "months", "y": "years"}
_SIZES = {"": 1, "b": 1, "k": 1 << 10, "kb": 1 << 10, "m": 1 << 20, "mb": 1 << 20}
_SYSTEM = {it.lower(): it for it in FLAGS} | {"drafts": "DRAFT", "bin": "TRASH"}
_CATEGORIES = {it.removeprefix("CATEGORY_").lower(): it for it in CATEGORIES}


class Parser:
    """For one mailbox.

    Attributes:
        reaches_everywhere: Whether a query has asked for spam or the trash.
    """

    def __init__(self, call: Call, owner: Row) -> None:
        self.reaches_everywhere = False
        self._call, self._owner = call, owner
        self._tokens: list[str] = []

    def parse(self, text: str, operator: str = "any") -> All:
        self._tokens = _TOKEN.findall(text[: MAX_CHARACTERS + 1])[::-1]
        if len(text) > MAX_CHARACTERS or len(self._tokens) > 2 * MAX_TERMS or len(words(text)) > 4 * MAX_TERMS:
            raise invalid_argument(f"Invalid query: it may have {MAX_CHARACTERS:,} characters and {MAX_TERMS} terms")
        return All(self._sequence(operator, "", 0))

    def _sequence(self, operator: str, closer: str, depth: int) -> list[Term]:
        """OR binds more tightly than the AND between terms."""
        groups: list[list[Term]] = []
        joins = False
        while self._tokens and (token := self._tokens.pop()) != closer:
            if token in ("OR", "|"):
                joins = bool(groups)
            elif token == "AROUND" and groups and self._around(groups[-1]):
                continue
            elif token != "AND" and (term := self._term(token, operator, depth)):
                groups[-1:] = [[*groups[-1], term]] if joins else [*groups[-1:], [term]]
                joins = False
        return list(map(any_of, groups))

    def _around(self, group: list[Term]) -> bool:
        if not (isinstance(first := group[-1], Phrase) and self._tokens[1:] and self._tokens[-1].isdecimal()):
            return False
        distance, second = int(self._tokens.pop()[:4]), words(self._tokens.pop())
        group[-1] = Around(first, Phrase(first.place, second), min(distance, MAX_DISTANCE)) if second else first
        return True

    def _term(self, token: str, operator: str, depth: int) -> Term | None:
        if depth > MAX_DEPTH:
            raise invalid_argument(f"Invalid query: it is nested more than {MAX_DEPTH} deep")
        if token in ("(", "{"):
            terms = self._sequence(operator, ")" if token == "(" else "}", depth + 1)
            return (All(terms) if token == "(" else any_of(terms)) if terms else None
        is_operator = token.endswith(":") and token[:-1].lower() in _OPERATORS
        if token != "-" and not is_operator:
            return None if token in (")", "}") else self._value(operator, token.strip('"“”'))
        if not self._tokens or self._tokens[-1] in (")", "}"):
            return None
        if is_operator:
            return self._term(self._tokens.pop(), token[:-1].lower(), depth + 1)
        reaches = self.reaches_everywhere
        term = self._term(self._tokens.pop(), operator, depth + 1)
        self.reaches_everywhere = reaches
        return Not(term) if term else None

    def _value(self, operator: str, text: str) -> Term | None:
        value = text.strip().lower()
        if operator in (*PLACES, "deliveredto"):
            is_me = value == "me" and operator in ("from", "to", "cc", "bcc", "deliveredto")
            found = words(self._owner["email"] if is_me else value)
            return Phrase("to" if operator == "deliveredto" else operator, found) if found else None
        if operator in ("label", "l", "in", "is"):
            return self._label(value)
        if operator == "has":
            return (
                Not(Mark("has:userlabels"))
                if value == "nouserlabels"
                else Mark("label:STARRED" if value == "yellow-star" else f"has:{value}")
            )
        if operator == "category":
            return self._category(value)
        if operator == "rfc822msgid":
            return Mark(f"id:{value.strip('<>')}")
        with suppress(ValueError, OverflowError, OSError):
            return (
                self._size(operator, value)
                if operator in ("size", "larger", "smaller")
                else self._time(operator, value)
            )
        return NOTHING

    def _label(self, name: str) -> Term:
        self.reaches_everywhere |= name in ("anywhere", "spam", "trash", "bin")
        if name == "anywhere":
            return All([])
        if name in ("read", "archive"):
            return All(
                [Not(Mark(f"label:{it}")) for it in (["UNREAD"] if name == "read" else ["INBOX", "SENT", "DRAFT"])]
            )
        if name in _SYSTEM or name.upper() in CATEGORIES:
            return Mark(f"label:{_SYSTEM.get(name, name.upper())}")
        own = self._call.db.find("gmail_labels", owner_id=self._owner["id"])
        return any_of([Mark(f"label:{it['id']}") for it in own if _dashed(it["name"]) == _dashed(name)])

    def _category(self, name: str) -> Term:
        if name == "primary":
            return All([Mark("label:INBOX"), *(Not(Mark(f"label:{it}")) for it in CATEGORIES[1:])])
        return Mark(f"label:{_CATEGORIES.get(name)}")

    def _size(self, operator: str, value: str) -> Term:
        found = re.fullmatch(r"(\d{1,12})([a-z]*)", value, re.ASCII)
        if not (found and found[2] in _SIZES):
            raise ValueError(value)
        size = int(found[1]) * _SIZES[found[2]]
        return Bound("size", True, size) if operator == "smaller" else Bound("size", False, size + 1)

    def _time(self, operator: str, value: str) -> Term:
        """A date means midnight in California, wherever the user is."""
        if operator.endswith("_than") and value[-1:] in _AGES:
            moment = self._call.now - relativedelta(**{_AGES[value[-1]]: int(value[:-1])})  # type: ignore[arg-type]
        elif date := _DATE.fullmatch(value):
            year, month, day = (int(date[it] or date[it.upper()]) for it in "ymd")
            moment = datetime(year, month, day, tzinfo=_PACIFIC)
        else:
            moment = datetime.fromtimestamp(int(value if "_" not in operator else ""), UTC)
        return Bound("internal_date", operator in ("before", "older", "older_than"), format_time(moment))


def _dashed(name: str) -> str:
    return re.sub(r"[\s/&()\"|-]+", "-", name.casefold()).strip("-")
