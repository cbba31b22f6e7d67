"""What a Linear workspace starts with, and what turning a seed into a template needs to know."""

import uuid
from datetime import datetime
from pathlib import Path

from soundstage_replicas.plugin import Database, Json, Seed, parse_time


def _positioned(*entries: tuple[str, str, str]) -> list[Json]:
    return [
        {"name": name, "type": kind, "color": color, "position": position}
        for position, (name, kind, color) in enumerate(entries)
    ]


DEFAULT_STATES = _positioned(
    ("Backlog", "backlog", "#bec2c8"),
    ("Todo", "unstarted", "#e2e2e2"),
    ("In Progress", "started", "#f2c94c"),
    ("Done", "completed", "#5e6ad2"),
    ("Canceled", "canceled", "#95a2b3"),
    ("Duplicate", "canceled", "#95a2b3"),
)
DEFAULT_PROJECT_STATUSES = _positioned(
    ("Backlog", "backlog", "#f2994a"),
    ("Planned", "planned", "#d7d8db"),
    ("In Progress", "started", "#f2c94c"),
    ("Completed", "completed", "#5e6ad2"),
    ("Canceled", "canceled", "#8a8f98"),
)


def newest_time(db: Database) -> datetime | None:
    newest = db.value("SELECT max(updatedAt) FROM (SELECT updatedAt FROM issues UNION SELECT updatedAt FROM comments)")
    return parse_time(newest) if newest else None


def from_agent_diff(seed: Seed, checkout: Path) -> Seed:
    """Let the benchmark's actor, an ordinary member, do what its tasks ask, and add project statuses."""
    seed.settings.update(members_edit_any_comment=True, members_manage_teams=True)
    statuses = [
        {"id": str(uuid.UUID(int=number, version=4)), "createdAt": "2025-01-01", "updatedAt": "2025-01-01", **status}
        for number, status in enumerate(DEFAULT_PROJECT_STATUSES, start=1)
    ]
    seed.tables["project_statuses"] = seed.tables.get("project_statuses") or statuses
    return seed
