"""The words of a number format's pattern."""

import re
from typing import NamedTuple


class Token(NamedTuple):
    kind: str  # the name of a group below, or "literal"
    text: str


_TOKEN = re.compile(
    r"""
      "(?P<quoted>[^"]*)"? | \\(?P<escaped>.) | _(?P<space>.) | \*(?P<fill>.)
    | \[(?P<elapsed>h+|m+|s+)\]
    | \[(?P<condition>(?:<=|>=|<>|<|>|=)\ *[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?)\ *\]
    | \[\$(?P<currency>[^]\[-]*)(?:-[^]\[]*)?\]
    | \[(?P<colour>[^]\[]*)\]
    | (?P<general>general) | (?P<noon>am/pm|a/p) | (?P<exponent>e[-+])
    | (?P<date>y+|m+|d+|h+|s+) | (?P<digit>[0\#?]) | (?P<mark>[.,%/@;]) | (?P<other>.)
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL | re.ASCII,
)


def sections_of(pattern: str) -> list[list[Token]]:
    """The tokens between semicolons, less those that change no text."""
    sections: list[list[Token]] = [[]]
    for found in _TOKEN.finditer(pattern):
        kind = found.lastgroup or ""
        text = found[kind]
        if kind == "mark" and text == ";":
            sections.append([])
        elif kind in ("quoted", "escaped", "currency", "space"):
            sections[-1].append(Token("literal", " " if kind == "space" else text))
        elif kind not in ("fill", "colour"):
            sections[-1].append(Token(text if kind == "mark" else kind, text))
    return sections
