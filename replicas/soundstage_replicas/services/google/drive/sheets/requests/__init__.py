"""The requests of a batchUpdate. Any that is not among the HANDLERS is a gap."""

from soundstage_replicas.services.google.drive.sheets.requests import (  # noqa: F401 - they register themselves
    cells,
    charts,
    colouring,
    editing,
    filters,
    grids,
    layout,
    metadata,
    names,
    pasting,
    protection,
    sheets,
    sorting,
)
from soundstage_replicas.services.google.drive.sheets.requests.registry import HANDLERS

__all__ = ["HANDLERS"]
