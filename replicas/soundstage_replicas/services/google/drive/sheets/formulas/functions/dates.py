"""Functions of dates. Sheets counts days from 1899-12-30, and the library as Excel does, with a 29 February 1900."""

from functools import partial

from soundstage_replicas.services.google.drive.sheets.formats import DATE_TYPES
from soundstage_replicas.services.google.drive.sheets.formats.dates import DAY_SECONDS, is_serial, serial_of
from soundstage_replicas.services.google.drive.sheets.formulas.evaluation import Evaluation
from soundstage_replicas.services.google.drive.sheets.formulas.functions.signatures import FUNCTIONS, Function, function
from soundstage_replicas.services.google.drive.sheets.formulas.values import (
    Formatted,
    Scalar,
    checked,
    failure,
    format_of,
    with_format,
)

_AGREED = 61  # 1900-03-01, from which both count alike
_YEARS, _DAYS = 2000, 5 * 146_097  # after which the calendar repeats, weekdays and all
_UNIX_EPOCH = 25_569


@function("TODAY", "")
def _today(run: Evaluation) -> float:
    run.mark_volatile()
    return Formatted(serial_of(run.cells.now.date()), run.convert.number_format("DATE"))


@function("NOW", "")
def _now(run: Evaluation) -> float:
    now = run.cells.now
    seconds = now.hour * 3600 + now.minute * 60 + now.second + now.microsecond // 1000 / 1000
    return Formatted(_today(run) + seconds / DAY_SECONDS, run.convert.number_format("DATE_TIME"))


@function("DATE", "iii")
def _date(run: Evaluation, year: int, month: int, day: int) -> Scalar:
    year += 1900 if 0 <= year < 1900 else 0
    if not (0 <= year <= 9999 and abs(month) < 120_000 and abs(day) < 4_000_000):
        raise failure("NUM", "Function DATE has a parameter that is out of range.")
    is_early = year + month / 12 < 1901
    first = checked(run.one(run.engine.call("DATE", float(year + is_early * _YEARS), float(month), 1.0)))
    return Formatted(float(first or 0) - is_early * _DAYS + day - 1, run.convert.number_format("DATE"))


def _of_dates(name: str, dates: int, run: Evaluation, *arguments: Scalar) -> Scalar:
    """Its first arguments are `dates`. Early ones are calculated later in the calendar."""
    serials = [it for it in arguments[:dates] if isinstance(it, float)]
    if not all(map(is_serial, serials)) or any(isinstance(it, float) and abs(it) > 120_000 for it in arguments[dates:]):
        raise failure("NUM", f"Function {name} has a parameter that is out of range.")
    shift = _DAYS if min(serials) < _AGREED else 0
    found = run.one(run.engine.call(name, *(it + shift for it in serials), *arguments[dates:]))
    if not isinstance(found, float):
        return found
    if name in ("EDATE", "EOMONTH"):
        return with_format(found - shift, run.convert.number_format("DATE"))
    return found - _YEARS if shift and name == "YEAR" else found


for _name, _signature, _dates in [
    *((it, "n", 1) for it in ("DAY", "ISOWEEKNUM", "MONTH", "YEAR")),
    *((it, "n|n", 1) for it in ("WEEKDAY", "WEEKNUM")),
    *((it, "nn", 1) for it in ("EDATE", "EOMONTH")),
    ("DATEDIF", "nns", 2),
    ("DAYS360", "nn|b", 2),
    ("YEARFRAC", "nn|n", 2),
]:
    FUNCTIONS[_name] = Function(_name, _signature, partial(_of_dates, _name, _dates))


@function("DATEVALUE", "t")
def _datevalue(run: Evaluation, text: str) -> float:
    return _typed(run, "DATEVALUE", text) // 1


@function("TIMEVALUE", "t")
def _timevalue(run: Evaluation, text: str) -> float:
    return _typed(run, "TIMEVALUE", text) % 1


def _typed(run: Evaluation, name: str, text: str) -> float:
    number = run.convert.typed_number(text)
    if number is None or (format_of(number) or {}).get("type") not in DATE_TYPES:
        raise failure("VALUE", f"{name} parameter '{text[:100]}' cannot be parsed to date/time.")
    return number


@function("EPOCHTODATE", "n|i")
def _epochtodate(run: Evaluation, timestamp: float, unit: int = 1) -> float:
    if timestamp < 0 or unit not in (1, 2, 3):
        raise failure("NUM", "Function EPOCHTODATE has a parameter that is out of range.")
    return Formatted(_UNIX_EPOCH + timestamp / 1000 ** (unit - 1) / DAY_SECONDS, run.convert.number_format("DATE_TIME"))
