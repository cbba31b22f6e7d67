"""Drive's methods, a module for each family. To import this registers them."""

from soundstage_replicas.services.google.drive.files.methods import (
    about,
    changes,
    comments,
    drives,
    edits,
    files,
    lists,
    permissions,
    revisions,
)

__all__ = ["about", "changes", "comments", "drives", "edits", "files", "lists", "permissions", "revisions"]
