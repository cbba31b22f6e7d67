"""Reads unmodelled.txt: the names and types of Linear's features that the replica does not model."""

from collections import defaultdict
from pathlib import Path


def _read() -> dict[str, dict[str, str]]:
    sections: dict[str, dict[str, str]] = defaultdict(dict)
    text = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8")
    for entry in text.replace("\n    ", " ").splitlines():
        if entry and not entry.startswith("#"):
            kind, name, words = entry.split(" ", 2)
            sections[kind][name] = words
    return sections


UNMODELLED = _read()
