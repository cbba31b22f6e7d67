"""The days, months and years that a search may name."""

from datetime import date, datetime, timedelta

from dateutil.relativedelta import relativedelta

_DAY, _MONTH, _YEAR = relativedelta(days=1), relativedelta(months=1), relativedelta(years=1)
_FORMATS = {
    "%Y-%m-%d": _DAY,
    "%Y/%m/%d": _DAY,
    "%m/%d/%Y": _DAY,
    "%m-%d-%Y": _DAY,
    "%B %d, %Y": _DAY,
    "%Y-%m": _MONTH,
    "%B %Y": _MONTH,
    "%Y": _YEAR,
}


def period(text: str, today: date) -> tuple[date, date] | None:
    """The first day of a period and the day after its last, or None for words that name no period."""
    relative = {
        "today": (today, _DAY),
        "yesterday": (today - _DAY, _DAY),
        "week": (today - timedelta(days=today.isoweekday() % 7), _DAY * 7),
        "month": (today.replace(day=1), _MONTH),
        "year": (today.replace(month=1, day=1), _YEAR),
    }
    if text in relative:
        start, length = relative[text]
        return start, start + length
    if month := _read(f"{text} {today.year}", "%B %Y", _MONTH):
        # A month by itself is the latest one of that name.
        return month if month[0] <= today else (month[0] - _YEAR, month[1] - _YEAR)
    return next(filter(None, (_read(text, form, length) for form, length in _FORMATS.items())), None)


def _read(text: str, form: str, length: relativedelta) -> tuple[date, date] | None:
    try:
        start = datetime.strptime(text, form).date()
        return start, start + length
    except (ValueError, OverflowError):
        return None
