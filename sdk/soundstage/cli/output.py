"""Printing. Whatever an agent or a file supplied goes through `plain`, so that it cannot drive the terminal."""

import re
from collections.abc import Iterable
from datetime import datetime

from pydantic_core import to_json
from rich.console import Console
from rich.text import Text

output = Console(highlight=False)
errors = Console(stderr=True, highlight=False)

# Control characters, the marks that reorder text, and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: object, style: str = "", *, keep_lines: bool = False) -> Text:
    lines = str(text).split("\n") if keep_lines else [str(text)]
    return Text("\n".join(_UNPRINTABLE.sub(lambda it: ascii(it[0])[1:-1], line) for line in lines), style)


def local_time(moment: datetime | None) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}" if moment else ""


def json_text(value: object) -> str:
    return to_json(value, indent=2, by_alias=True, ensure_ascii=True).decode()


def print_json(value: object) -> None:
    print(json_text(value))


def print_table(headings: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """A row is one line, however narrow the terminal, so that grep finds all of it."""
    lines = [[plain(it, "bold") for it in headings], *([plain(it) for it in row] for row in rows)]
    widths = [max(cell.cell_len for cell in column) for column in zip(*lines, strict=True)]
    for *first, last in lines:
        for cell, width in zip(first, widths, strict=False):
            cell.align("left", width)
        output.print(Text("  ").join([*first, last]), soft_wrap=True)
