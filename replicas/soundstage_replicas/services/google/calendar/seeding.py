"""What turning a Calendar seed into a template needs to know."""

from datetime import UTC, datetime
from pathlib import Path

from soundstage_replicas.plugin import Database, Seed, format_time, parse_time

# The benchmark's tasks say that it is 00:01 on this Sunday in Los Angeles.
BENCHMARK_START = datetime(2018, 6, 17, 7, 1, tzinfo=UTC)


def newest_time(db: Database) -> datetime | None:
    newest = db.value("SELECT max(updated_at) FROM calendar_events WHERE updated_at > '2000-01-02'")
    return parse_time(newest) if newest else None


def from_agent_diff(seed: Seed, checkout: Path) -> Seed:
    seed.now = BENCHMARK_START
    seed.settings.update(role_without_rule="freeBusyReader", clear_any_calendar=True, quick_add_keeps_text=True)
    for row in (row for rows in seed.tables.values() for row in rows):
        # A row that was updated in the future would come back in every sync.
        if isinstance(row.get("updated_at"), str):
            row["updated_at"] = min(row["updated_at"], format_time(BENCHMARK_START))
    return seed
