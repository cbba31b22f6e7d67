"""What formulas compute with, and how Sheets turns one kind of value into another."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple, Self

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.drive.sheets.areas import Area
from soundstage_replicas.services.google.drive.sheets.formats.display import shown
from soundstage_replicas.services.google.drive.sheets.formats.entry import parse_entry
from soundstage_replicas.services.google.drive.sheets.formats.locales import default_pattern
from soundstage_replicas.services.google.drive.sheets.limits import MAX_CELL_CHARACTERS

# Each type of ErrorValue and its text, in the order of ERROR.TYPE.
ERRORS = {"NULL_VALUE": "#NULL!", "DIVIDE_BY_ZERO": "#DIV/0!", "VALUE": "#VALUE!", "REF": "#REF!", "NAME": "#NAME?"}
ERRORS |= {"NUM": "#NUM!", "N_A": "#N/A", "ERROR": "#ERROR!"}

_ACCENT = re.compile(r"[\u0300-\u036f]")


@dataclass(frozen=True)
class Error:
    type: str
    message: str


CIRCULAR = Error("REF", "Circular dependency detected. To resolve with iterative calculation, see File > Settings.")
UNREADABLE = Error("ERROR", "Formula parse error.")
TOO_LONG = Error("VALUE", f"Text result is longer than the limit of {MAX_CELL_CHARACTERS} characters.")


class Failure(Exception):
    """Ends a function, whose result is then the `error`."""

    def __init__(self, error: Error) -> None:
        self.error = error


def failure(kind: str, message: str) -> Failure:
    return Failure(Error(kind, message))


class Formatted(float):
    """A number that takes its NumberFormat along, so that a date stays one when it is looked up or sorted."""

    format: Json

    def __new__(cls, number: float, number_format: Json) -> Self:
        made = super().__new__(cls, number)
        made.format = number_format
        return made


Scalar = bool | float | str | Error | None  # None is blank
Rows = Sequence[Sequence[Scalar]]
View = Callable[[Scalar], Scalar]


class Array:
    """It has at least one cell, and its rows are equally long."""

    def __init__(self, rows: Rows) -> None:
        self._rows, self.height, self.width = rows, len(rows), len(rows[0])

    @property
    def rows(self) -> Rows:
        return self._rows

    @property
    def size(self) -> int:
        return self.height * self.width

    def values(self) -> Iterator[Scalar]:
        return (it for row in self.rows for it in row)

    def at(self, row: int, column: int) -> Scalar:
        return self._rows[row][column]

    def part(self, area: Area) -> "Array":
        return Array([row[area.left : area.right] for row in self._rows[area.top : area.bottom]])

    def mapped(self, view: View) -> "Array":
        return self._once(view, lambda: Array([list(map(view, it)) for it in self._rows]))

    def row(self, index: int) -> "Array":
        return self._once(area := Area.at(index, 0, 1, self.width), lambda: self.part(area))

    def column(self, index: int) -> "Array":
        return self._once(area := Area.at(0, index, self.height, 1), lambda: self.part(area))

    def transposed(self) -> "Array":
        return Array(list(zip(*self.rows, strict=True)))

    def _once(self, key: object, make: Callable[[], "Array"]) -> "Array":
        """So that the library's copy of it serves each value that is looked up in it."""
        if key not in self._derived:
            self._derived[key] = make()
        return self._derived[key]

    @cached_property
    def _derived(self) -> dict[object, "Array"]:
        return {}


def characters(rows: Rows) -> int:
    return sum(len(it) for row in rows for it in row if isinstance(it, str))


def column_of(values: Iterable[Scalar]) -> Array:
    return Array([[it] for it in values])


def checked(value: Scalar) -> bool | float | str | None:
    if isinstance(value, Error):
        raise Failure(value)
    return value


def with_format(value: Scalar, number_format: Json | None) -> Scalar:
    return Formatted(value, number_format) if number_format and isinstance(value, float) else value


def format_of(value: object) -> Json | None:
    return value.format if isinstance(value, Formatted) else None


def identity(value: Scalar) -> tuple[bool, Scalar]:
    """A key for sets, since to Python TRUE is 1."""
    return isinstance(value, bool), value


def rounded(value: Scalar) -> Scalar:
    """To the 15 digits that Sheets compares, so that 0.1+0.2=0.3."""
    return float(f"{value:.15g}") if isinstance(value, float) and abs(value) < 1e308 else value


def comparable(value: Scalar) -> Scalar:
    """As Sheets compares and sorts it. The library would know the case and the order only of ASCII."""
    if not isinstance(value, str):
        return rounded(value)
    if (text := value.casefold()).isascii():
        return text
    text = unicodedata.normalize("NFD", text)
    return f"{_ACCENT.sub('', text)}\1{text}"


def plain_text(value: Scalar) -> str:
    """As & gives it, whatever its format."""
    if isinstance(value, float):
        number = Decimal(f"{value + 0:.15g}")
        return format(number, "f") if -10 < number.adjusted() < 15 else f"{value:.15G}"
    return str(value).upper() if isinstance(value, bool) else str(checked(value) or "")


class Conversions(NamedTuple):
    """Those that depend on a spreadsheet's locale or on its date. `where` names a parameter, for an error."""

    locale: str
    today: date

    def number_format(self, kind: str) -> Json:
        return {"type": kind, "pattern": default_pattern(kind, self.locale)}

    def typed_number(self, text: str) -> float | None:
        """What the text would be if it were typed into a cell."""
        value, _, number_format = parse_entry(text.strip(), self.today, self.locale)
        if isinstance(value, bool) or not isinstance(value, int | float):
            return None
        return Formatted(value, number_format) if number_format else float(value)

    def number(self, value: Scalar, where: str) -> float:
        if isinstance(value, float):
            return value
        if not (isinstance(value, str) and value):
            return float(checked(value) or 0)
        if (number := self.typed_number(value)) is None:
            raise _mismatch(value, where, "number")
        return float(number)

    def text(self, value: Scalar) -> str:
        """As it is shown."""
        return shown(float(value), value.format, self.locale) if isinstance(value, Formatted) else plain_text(value)

    def boolean(self, value: Scalar, where: str) -> bool:
        if not isinstance(value, str):
            return bool(checked(value))
        if value.upper() not in ("TRUE", "FALSE", ""):
            raise _mismatch(value, where, "boolean")
        return value.upper() == "TRUE"

    def criterion(self, value: Scalar) -> Scalar:
        """Of COUNTIF and its kin. The library does not read dates or amounts of money in one."""
        if not isinstance(value, str):
            return checked(rounded(value))
        operator = next(it for it in ("<=", ">=", "<>", "<", ">", "=", "") if value.startswith(it))
        number = rounded(self.typed_number(value.removeprefix(operator)))
        return value if number is None else number if operator in ("=", "") else f"{operator}{number!r}"

    def as_typed(self, value: Scalar) -> Scalar:
        """Text that spells a number or a date is that number."""
        number = self.typed_number(value) if isinstance(value, str) else None
        return rounded(value if number is None else number)


def _mismatch(text: str, where: str, kind: str) -> Failure:
    reason = f"But '{text[:100]}' is a text and cannot be coerced to a {kind}."
    return failure("VALUE", f"{where} expects {kind} values. {reason}")
