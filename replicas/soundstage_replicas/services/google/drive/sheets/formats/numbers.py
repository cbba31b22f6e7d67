"""How a number is shown: in the automatic format, and by a pattern of digits."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

from soundstage_replicas.services.google.drive.sheets.formats.tokens import Token

MAX_DIGITS = 15  # that Sheets keeps of a number

_KEPT = Context(prec=MAX_DIGITS, rounding=ROUND_HALF_UP)
_TEN_DIGITS = Context(prec=10, rounding=ROUND_HALF_UP)
_SIX_DIGITS = Context(prec=6, rounding=ROUND_HALF_UP)
_EXACT = Context(prec=10_000, rounding=ROUND_HALF_UP)
_PADDING = {"0": "0", "?": " ", "#": ""}
_FRACTION = re.compile(r"(d+) */ *(d+|n[nd]*)")


def decimal_of(number: float) -> Decimal:
    """The decimal that a person means by a float, so that 1.005 rounds up."""
    return _KEPT.create_decimal(repr(number))


def automatic(number: float) -> str:
    """A number with no format: ten significant digits, or all of its whole part, and an exponent from 1E+15 on."""
    size = abs(number)
    if size < 1e-10:
        return "0"
    text = repr(number)
    if len(text) <= 11 and "e" not in text:
        return text.removesuffix(".0")
    if size >= 1e15:
        return f"{decimal_of(number).normalize(_SIX_DIGITS):E}"
    return f"{_rounded(decimal_of(number), 0) if size >= 1e9 else decimal_of(number).normalize(_TEN_DIGITS):f}"


class NumberLayout:
    """A section that shows a number in digits, with decimals and an exponent, or as a fraction."""

    def __init__(self, tokens: list[Token]) -> None:
        tokens, self._is_grouped, thousands = _without_commas(tokens)
        self._shift = 2 * sum(it.kind == "%" for it in tokens) - 3 * thousands
        self._tokens = tokens
        self._has_digits = any(it.kind == "digit" for it in tokens)
        self._fraction = _FRACTION.search("".join(map(_shape, tokens)))
        mantissa, self._exponent = _split(tokens, "exponent")
        self._whole, self._decimals = _split(mantissa, ".")
        self._places = _count(self._decimals)

    def __call__(self, number: float) -> str:
        if not self._has_digits:
            text = "".join(automatic(abs(number)) if it.kind in ("general", "@") else it.text for it in self._tokens)
            return f"-{text}" if number < 0 and any(it.kind in ("general", "@") for it in self._tokens) else text
        size = decimal_of(abs(number)).scaleb(self._shift, _EXACT)
        if self._fraction:
            text, is_zero = self._as_fraction(Fraction(size), self._fraction)
        elif self._exponent:
            text, is_zero = self._as_scientific(size), not size
        else:
            size = _rounded(size, self._places)
            text, is_zero = self._as_decimal(size), not size
        return f"-{text}" if number < 0 and not is_zero else text

    def _as_decimal(self, size: Decimal) -> str:
        whole, _, decimals = f"{size:f}".partition(".")
        text = _filled_leftwards(self._whole, whole.lstrip("0"), self._is_grouped)
        return text + _filled_rightwards(self._decimals, decimals.rstrip("0"))

    def _as_scientific(self, size: Decimal) -> str:
        width = _count(self._whole)
        # `##0.0E+0` is engineering notation: its exponents are multiples of three.
        step = width if width > 1 and ("digit", "#") in self._whole else 1

        def power_of(it: Decimal) -> int:
            return 0 if not it else it.adjusted() // step * step if step > 1 else it.adjusted() - width + 1

        def mantissa(power: int) -> Decimal:
            return _rounded(size.scaleb(-power, _EXACT), self._places)

        power = power_of(size)
        power = power_of(mantissa(power).scaleb(power, _EXACT))  # 9.999 may round up to 10
        letter, plus = self._exponent[0].text[0], self._exponent[0].text[1]
        sign = "-" if power < 0 else plus.strip("-")
        return (
            self._as_decimal(mantissa(power)) + letter + sign + _filled_leftwards(self._exponent[1:], str(abs(power)))
        )

    def _as_fraction(self, size: Fraction, found: re.Match[str]) -> tuple[str, bool]:
        before, after = self._tokens[: found.start()], self._tokens[found.end() :]
        above, below = (self._tokens[slice(*found.span(it))] for it in (1, 2))
        if found[2].startswith("n"):
            denominator = int(re.sub(r"\D", "0", _plain(below)))
            numerator, under = int(size * denominator + Fraction(1, 2)), str(denominator)
        else:
            numerator, denominator = size.limit_denominator(10 ** min(len(below), 9) - 1).as_integer_ratio()
            under = str(denominator).ljust(sum(it.text == "?" for it in below))
        whole, rest = divmod(numerator, denominator) if _count(before) else (0, numerator)
        text = _filled_leftwards(above, str(rest)) + _plain(self._tokens[found.end(1) : found.start(2)]) + under
        is_whole = not rest and _count(before)
        start = _filled_leftwards(before, str(whole) if whole or is_whole else "", self._is_grouped)
        return start + (" " * len(text) if is_whole else text) + _plain(after), not numerator


def _rounded(number: Decimal, places: int) -> Decimal:
    return number.quantize(Decimal((0, (1,), -places)), context=_EXACT)


def _count(tokens: list[Token]) -> int:
    return sum(it.kind == "digit" for it in tokens)


def _plain(tokens: list[Token]) -> str:
    return "".join(it.text for it in tokens)


def _shape(token: Token) -> str:
    """One letter for a token, so that a regular expression can find a fraction."""
    if token.kind == "other" and token.text in "123456789":
        return "n"
    return "d" if token.kind == "digit" else "/" if token.kind == "/" else " " if token.text == " " else "x"


def _split(tokens: list[Token], kind: str) -> tuple[list[Token], list[Token]]:
    """The tokens before the first of a kind, and those from it on."""
    place = next((index for index, it in enumerate(tokens) if it.kind == kind), len(tokens))
    return tokens[:place], tokens[place:]


def _without_commas(tokens: list[Token]) -> tuple[list[Token], bool, int]:
    """The other tokens, whether a comma groups the digits, and how many commas divide by a thousand."""
    kept: list[Token] = []
    is_grouped, thousands = False, 0
    for index, token in enumerate(tokens):
        if token.kind != "," or not kept or kept[-1].kind not in ("digit", "."):
            kept.append(token)
        elif next((it.kind for it in tokens[index:] if it.kind != ","), "") == "digit":
            is_grouped = True
        else:
            thousands += 1
    return kept, is_grouped, thousands


def _filled_leftwards(tokens: list[Token], digits: str, is_grouped: bool = False) -> str:
    """Puts digits in their places from the right. The first place takes all that are left over."""
    parts: list[str] = []
    places, written = _count(tokens), 0
    if not places:
        return _plain(tokens) + digits
    for kind, text in reversed(tokens):
        if kind != "digit":
            parts.append(text)
            continue
        places -= 1
        taken, digits = (digits[-1:], digits[:-1]) if places else (digits, "")
        for digit in reversed(taken or _PADDING[text]):
            is_group_start = is_grouped and written and written % 3 == 0 and digit != " "
            parts.append(f"{digit}," if is_group_start else digit)
            written += 1
    return "".join(reversed(parts))


def _filled_rightwards(tokens: list[Token], digits: str) -> str:
    left = iter(digits)
    return "".join([next(left, _PADDING[text]) if kind == "digit" else text for kind, text in tokens])
