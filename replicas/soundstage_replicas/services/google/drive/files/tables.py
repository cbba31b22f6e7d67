"""What the rows of Drive's own tables mean to people."""

from collections.abc import Callable, Mapping
from typing import Any

from soundstage_replicas.plugin import Display, Semantics

BOOKKEEPING = {"drive_files.version", "drive_files.markdown"}
STAMPS = {"created_at", "modified_at", "modified_by"}
SOFT_DELETED: dict[str, Callable[[Mapping[str, Any]], bool]] = {"drive_files": lambda row: row["is_trashed"]}
SEMANTICS = {"drive_files": Semantics(text=("name", "description"), inside=[("parent_id", "drive_files")])}
DISPLAYS: dict[str, Display] = {}
