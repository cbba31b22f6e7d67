"""Text for a terminal. Whatever an agent or a file supplied goes through `plain`, so that it cannot drive that."""

import re

from rich.text import Text

# Control characters, the marks that reorder text, and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: object, style: str = "", *, keep_lines: bool = False) -> Text:
    lines = str(text).split("\n") if keep_lines else [str(text)]
    return Text("\n".join(_UNPRINTABLE.sub(lambda it: ascii(it[0])[1:-1], line) for line in lines), style)
