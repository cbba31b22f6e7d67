"""What diffs, the reward and reports need to know of Drive's own tables."""

from collections.abc import Callable, Mapping
from typing import Any

from soundstage_replicas.services.google.drive.files.displays import DISPLAYS
from soundstage_replicas.services.google.drive.files.semantics import SEMANTICS

__all__ = ["BOOKKEEPING", "DISPLAYS", "SEMANTICS", "SOFT_DELETED", "STAMPS"]

BOOKKEEPING = {
    *(f"drive_files.{it}" for it in ("version", "markdown", "app_user_id", "upload", "indexable_text")),
    "drive_revisions.upload",
    "drive_channels.filters",
    "drive_changes",
    "drive_views",
}
STAMPS = {"created_at", "modified_at", "modified_by", "trashed_at", "trashed_by", "shared_by", "previous_owner_id"}
SOFT_DELETED: dict[str, Callable[[Mapping[str, Any]], bool]] = {
    "drive_files": lambda row: row["is_trashed"],
    "drive_comments": lambda row: row["is_deleted"],
    "drive_replies": lambda row: row["is_deleted"],
}
