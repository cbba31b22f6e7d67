"""What a spreadsheet's locale decides: the order of day and month, and the pattern of each type of format."""

from soundstage_replicas.services.google.common.errors import Lacking

_US = {
    "TEXT": "@",
    "NUMBER": "#,##0.00",
    "PERCENT": "0.00%",
    "CURRENCY": '"$"#,##0.00',
    "DATE": "M/d/yyyy",
    "TIME": "h:mm:ss am/pm",
    "DATE_TIME": "M/d/yyyy H:mm:ss",
    "SCIENTIFIC": "0.00E+00",
}
_DAY_FIRST = {"DATE": "dd/MM/yyyy", "TIME": "HH:mm:ss", "DATE_TIME": "dd/MM/yyyy HH:mm:ss"}
_PATTERNS = {
    "en": _US,
    "en_US": _US,
    "en_GB": _US | _DAY_FIRST | {"CURRENCY": '"£"#,##0.00'},
    "en_IE": _US | _DAY_FIRST | {"CURRENCY": '"€"#,##0.00'},
    "en_AU": _US | _DAY_FIRST,
}

LOCALES = frozenset(_PATTERNS)


def check_locale(locale: str, what: str) -> None:
    """A spreadsheet can have any locale, but `what` depends on it."""
    if locale not in LOCALES:
        raise Lacking(f"{what} in the locale {locale}")


def default_pattern(kind: str | None, locale: str) -> str:
    """The pattern of a NumberFormat that gives only its type. Any other type has "", the automatic format."""
    return _PATTERNS.get(locale, _US).get(kind or "", "")


def is_day_first(locale: str) -> bool:
    return default_pattern("DATE", locale).startswith("d")
