"""Keeping the values of formulas up to date."""

from soundstage_replicas.services.google.drive.sheets.workbook import Workbook


def recalculate(book: Workbook) -> None:
    """Those that `book.changed` affects. The caller then empties that."""
