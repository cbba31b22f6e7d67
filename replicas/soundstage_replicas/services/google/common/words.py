"""The words by which Google's searches find a text."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

_WITHOUT_SPACES = r"\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, Japanese and Chinese
_WORD = re.compile(rf"[{_WITHOUT_SPACES}]|[^\W_{_WITHOUT_SPACES}]+")
_ASCII_WORD = re.compile(r"[a-z0-9]+")
_ACCENT = re.compile("[\u0300-\u036f]")


def words(text: str) -> list[str]:
    """Case, accents and punctuation do not count."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    return _WORD.findall(unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold()))))


def pair_marks(text: list[str]) -> Iterator[str]:
    """For each two words that stand together. Pairs share these, since there are too many to keep them all."""
    return (f"#{hash(it) & 0xFFFF}" for it in pairwise(text))
