"""Functions of text that the library lacks, has with other rules, or would let grow without a limit."""

import re
from typing import Any
from urllib.parse import quote

from soundstage_replicas.services.google.common.cpu_limit import check_time_left
from soundstage_replicas.services.google.common.errors import GoogleError
from soundstage_replicas.services.google.common.patterns import MAX_CHARACTERS, compiled
from soundstage_replicas.services.google.drive.sheets.formats.display import shown
from soundstage_replicas.services.google.drive.sheets.formulas.budget import CHARACTERS_A_STEP, SCANNED_A_STEP
from soundstage_replicas.services.google.drive.sheets.formulas.evaluation import Evaluation, Term
from soundstage_replicas.services.google.drive.sheets.formulas.functions.signatures import FUNCTIONS, function
from soundstage_replicas.services.google.drive.sheets.formulas.values import (
    TOO_LONG,
    Array,
    Error,
    Failure,
    Scalar,
    checked,
    failure,
    plain_text,
)
from soundstage_replicas.services.google.drive.sheets.limits import MAX_CELL_CHARACTERS

_MAX_REPEATED = 32_000  # Google's limit on the result of REPT
_REPLACEMENT = re.compile(r"(?s)\$([0-9])|\\(.)|([^$\\]+|.)")  # a group, an escaped character, or text
_EMAIL = r"[^@\s]+@(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,}"


def _make_text(run: Evaluation, length: float) -> None:
    if length > MAX_CELL_CHARACTERS:
        raise Failure(TOO_LONG)
    run.budget.spend(length / CHARACTERS_A_STEP)


def _joined(run: Evaluation, separator: str, texts: list[str]) -> str:
    _make_text(run, sum(map(len, texts)) + len(separator) * (len(texts) - 1))
    return separator.join(texts)


def _values(run: Evaluation, arrays: tuple[Array, ...]) -> list[Scalar]:
    run.budget.make_array(sum(it.size for it in arrays) * 3)
    return [value for it in arrays for value in it.values()]


@function("CONCATENATE", "g*g")
def _concatenate(run: Evaluation, *arrays: Array) -> str:
    return _joined(run, "", list(map(plain_text, _values(run, arrays))))


@function("TEXTJOIN", "tbg*g")
def _textjoin(run: Evaluation, separator: str, skips_empty: bool, *arrays: Array) -> str:
    texts = map(run.convert.text, _values(run, arrays))
    return _joined(run, separator, [it for it in texts if it or not skips_empty])


@function("JOIN", "tg*g")
def _join(run: Evaluation, separator: str, *arrays: Array) -> str:
    if any(min(it.height, it.width) > 1 for it in arrays):
        raise failure("N_A", "JOIN range must be a single row or a single column.")
    return _textjoin(run, separator, False, *arrays)


@function("SPLIT", "tt|bb", widens=True)
def _split(run: Evaluation, text: str, separator: str, by_each: bool = True, skips_empty: bool = True) -> Array:
    if not (text and separator):
        raise failure("VALUE", f"Function SPLIT parameter {2 if text else 1} value should be non-empty.")
    if by_each:
        text, separator = text.translate(dict.fromkeys(map(ord, separator), separator[0])), separator[0]
    parts = [it for it in text.split(separator) if it or not skips_empty] or [""]
    run.budget.spend(len(parts) + len(text) / CHARACTERS_A_STEP)
    return Array([[it or None if (number := run.convert.typed_number(it)) is None else number for it in parts]])


@function("REPT", "ti")
def _rept(run: Evaluation, text: str, count: int) -> Term:
    if len(text) * count > _MAX_REPEATED:
        raise failure("VALUE", f"Text result of REPT is longer than the limit of {_MAX_REPEATED} characters.")
    return run.engine.call("REPT", text, float(count if text else min(count, 0)))


@function("SUBSTITUTE", "ttt|i")
def _substitute(run: Evaluation, text: str, old: str, new: str, which: int = 0) -> Term:
    if not which:
        _make_text(run, len(text) + (len(new) - len(old)) * (text.count(old) if old else 0))
    return run.engine.call("SUBSTITUTE", text, old, new, *([float(which)] if which else []))


@function("CHAR", "n")
def _char(run: Evaluation, number: float) -> Term:
    return run.apply(FUNCTIONS["UNICHAR"], [number])


@function("LOWER", "t")
def _lower(run: Evaluation, text: str) -> str:
    """The library's changes only ASCII."""
    return _joined(run, "", [text.lower()])


@function("UPPER", "t")
def _upper(run: Evaluation, text: str) -> str:
    return _joined(run, "", [text.upper()])


@function("TRIM", "t")
def _trim(run: Evaluation, text: str) -> str:
    """The library's takes non-breaking spaces too."""
    return _joined(run, " ", [it for it in text.strip(" \t\r\n").split(" ") if it])


@function("SEARCH", "tt|n")
def _search(run: Evaluation, sought: str, text: str, start: float = 1.0) -> Term:
    run.budget.spend(len(sought) * len(text) / SCANNED_A_STEP)
    # İ is the one letter whose small form is longer.
    found = run.engine.call("SEARCH", *(it.replace("İ", "i").lower() for it in (sought, text)), start)
    return (
        Error("VALUE", f"In SEARCH evaluation, cannot find '{sought[:100]}' within '{text[:100]}'.")
        if isinstance(found, Error)
        else found
    )


@function("CODE", "t")
def _code(run: Evaluation, text: str) -> Term:
    return run.apply(FUNCTIONS["UNICODE"], [text])


@function("TEXT", "vs")
def _text(run: Evaluation, value: Scalar, pattern: str) -> str:
    """Its patterns are those of cells."""
    number = run.convert.typed_number(value) if isinstance(value, str) else None
    given = (checked(value) if value is not None else 0.0) if number is None else number
    run.budget.spend(2 + len(pattern))
    text = shown(given, {"type": "NUMBER", "pattern": pattern}, run.convert.locale) if pattern else ""  # type: ignore[arg-type]
    _make_text(run, len(text))
    return text


@function("FIXED", "n|ib")
def _fixed(run: Evaluation, number: float, places: int = 2, is_plain: bool = False) -> str:
    digits = ("0" if is_plain else "#,##0") + ("." + "0" * min(places, 127) if places > 0 else "")
    return _text(run, run.one(run.engine.call("ROUND", number, float(max(min(places, 127), -300)))), digits)


@function("DOLLAR", "n|i")
def _dollar(run: Evaluation, number: float, places: int = 2) -> str:
    digits = _fixed(run, number, places)
    return f"-${digits[1:]}" if digits.startswith("-") else f"${digits}"


@function("TO_TEXT", "t")
def _to_text(run: Evaluation, text: str) -> str:
    return text


@function("VALUE", "v")
def _value(run: Evaluation, value: Scalar) -> float:
    number = run.convert.typed_number(value) if isinstance(value, str) and value else value or 0.0
    if not isinstance(number, float) or value is False:
        raise failure("VALUE", f"VALUE parameter '{plain_text(value)[:100]}' cannot be parsed to number.")
    return float(number)


@function("HYPERLINK", "s|v")
def _hyperlink(run: Evaluation, url: str, label: Scalar = None) -> Scalar:
    return url if label is None else label


@function("ENCODEURL", "t")
def _encodeurl(run: Evaluation, text: str) -> str:
    return _joined(run, "", [quote(text, safe="")])


@function("ISEMAIL", "v")
def _isemail(run: Evaluation, value: Scalar) -> bool:
    return isinstance(value, str) and bool(compiled(_EMAIL).fullmatch(value))


@function("REGEXMATCH", "vv")
def _regexmatch(run: Evaluation, text: Scalar, pattern: Scalar) -> bool:
    return bool(_expression(run, "REGEXMATCH", text, pattern).search(text or ""))


@function("REGEXEXTRACT", "vv", widens=True)
def _regexextract(run: Evaluation, text: Scalar, pattern: Scalar) -> Term:
    if not (found := _expression(run, "REGEXEXTRACT", text, pattern).search(text or "")):
        given = f'value "{str(pattern)[:100]}" does not match text of Function REGEXEXTRACT parameter 1'
        return Error("N_A", f"Function REGEXEXTRACT parameter 2 {given}.")
    run.budget.spend(len(found[0]) * (1 + found.re.groups) / CHARACTERS_A_STEP)
    return Array([[it or "" for it in found.groups() or [found[0]]]])


@function("REGEXREPLACE", "vvv")
def _regexreplace(run: Evaluation, given: Scalar, pattern: Scalar, replacement: Scalar) -> str:
    expression, text = _expression(run, "REGEXREPLACE", given, pattern, replacement), str(given or "")
    template = _REPLACEMENT.findall(str(replacement or ""))
    if any(group and int(group) > expression.groups for group, _, _ in template):
        raise failure("N_A", "Function REGEXREPLACE parameter 3 refers to a group that the expression lacks.")
    parts, end = [], 0
    for found in expression.finditer(text):
        check_time_left()  # each search is linear, but there can be one for each character
        run.budget.spend(1 + len(template) / 4)
        parts += [text[end : found.start()], *(found[int(it[0])] or "" if it[0] else it[1] + it[2] for it in template)]
        end = found.end()
    return _joined(run, "", [*parts, text[end:]])


def _expression(run: Evaluation, name: str, *texts: Scalar) -> Any:
    """The second of the `texts`, none of which may be a number."""
    for number, it in enumerate(texts, 1):
        if isinstance(it, bool | float):
            reason = f"But '{plain_text(it)}' is a {'number' if isinstance(it, float) else 'boolean'}"
            raise failure(
                "VALUE",
                f"Function {name} parameter {number} expects text values. {reason} and cannot be coerced to a text.",
            )
    text, pattern = str(texts[0] or ""), str(texts[1] or "")
    try:
        expression = compiled(pattern)
    except GoogleError:
        if len(pattern) > MAX_CHARACTERS:
            raise
        reason = "is not a valid regular expression."
        raise failure("REF", f'Function {name} parameter 2 value "{pattern[:100]}" {reason}') from None
    run.budget.spend(2 + (len(text) + 100) * expression.programsize / 2000)
    return expression
