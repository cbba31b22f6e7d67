"""What turning a Slack seed into a template needs to know."""

from datetime import UTC, datetime
from pathlib import Path

from soundstage_replicas.plugin import Database, Seed


def newest_time(db: Database) -> datetime | None:
    seconds = db.value("SELECT max(CAST(message_id AS REAL)) FROM messages")
    return datetime.fromtimestamp(seconds, UTC) if seconds else None


def from_agent_diff(seed: Seed, checkout: Path) -> Seed:
    """Let the benchmark's actor, an ordinary member, do what its tasks ask: remove people and rename channels."""
    seed.settings["members_can_kick"] = True
    for channel in seed.tables.get("channels", []):
        channel.setdefault("creator_id", seed.user)
    return seed
