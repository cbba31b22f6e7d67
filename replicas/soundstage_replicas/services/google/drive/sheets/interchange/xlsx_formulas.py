"""Formulas as XLSX spells them, and as Sheets does."""

import re

_LAST_ROW = 1_048_576
_QUOTED = r"""(?:"[^"]*"?|'[^']*'?)"""  # always matches, or an unclosed quote would be scanned again and again
_PREFIX = re.compile(rf"({_QUOTED})|_xl(?:fn|ws|pm)\.")
# Google's export wraps a function that Excel lacks, and its result, in this way.
_WRAPPED = re.compile(r'=IFERROR\(__xludf\.DUMMYFUNCTION\("((?:[^"]|""|"&")*+)"\),')
_REFERENCE = re.compile(
    r"""
      "[^"]*"? | '(?P<sheet>(?:[^']|'')*+)(?:'!|'?) | (?P<word>[\w.]++)!
    | (?P<open>\$?[A-Z]{1,3}\$?\d++:\$?[A-Z]{1,3}+)(?![\w$(!]) | [\w.]+
    """,
    re.VERBOSE,
)
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def from_xlsx(formula: str, is_array: bool) -> str | None:
    """None for a cell that only holds part of the result of another's formula."""
    if wrapped := _WRAPPED.match(formula):
        inner = re.sub(r'"(")|"&"', r"\1", wrapped[1])
        return None if inner == '"COMPUTED_VALUE"' else f"={inner}"
    formula = _PREFIX.sub(r"\1", formula)
    return f"=ARRAYFORMULA({formula[1:]})" if is_array else formula


def to_xlsx(formula: str, renamed: dict[str, str]) -> str:
    """Closes ranges such as A2:A, and follows the sheets that were `renamed`, given by their titles in lower case."""

    def respelt(found: re.Match[str]) -> str:
        title = (found["sheet"] or found["word"] or "").replace("''", "'").lower()
        if title in renamed:
            return "'" + renamed[title].replace("'", "''") + "'!"
        return f"{found[0]}{_LAST_ROW}" if found["open"] else found[0]

    return for_xml(_REFERENCE.sub(respelt, formula))


def for_xml(text: str) -> str:
    """For the places where XLSX has no escape for the characters that XML forbids."""
    return _NOT_XML.sub("\ufffd", text)
