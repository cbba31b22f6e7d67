"""The requests of a batchUpdate. Any that is not among the HANDLERS is a gap."""

from soundstage_replicas.services.google.drive.sheets.requests import (
    cells,
    charts,
    editing,
    grids,
    layout,
    marks,
    pasting,
    sheets,
    sorting,
)
from soundstage_replicas.services.google.drive.sheets.requests.registry import HANDLERS

__all__ = ["HANDLERS", "cells", "charts", "editing", "grids", "layout", "marks", "pasting", "sheets", "sorting"]
