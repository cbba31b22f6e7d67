"""Completing a seed."""

from datetime import datetime

from soundstage_replicas.plugin import Contents, Database


def complete(db: Database, contents: Contents, now: datetime | None) -> None:
    """Add what follows from the rows that it gives."""
