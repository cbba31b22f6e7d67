"""The references in a formula's text."""

from collections.abc import Callable

from soundstage_replicas.services.google.drive.sheets.areas import Area

Change = Callable[[str | None, Area], tuple[str | None, Area] | None]


def shifted(formula: str, rows: int, columns: int) -> str:
    return formula


def rewritten(formula: str, change: Change) -> str:
    return formula


def renamed(formula: str, old: str, new: str) -> str:
    return formula
