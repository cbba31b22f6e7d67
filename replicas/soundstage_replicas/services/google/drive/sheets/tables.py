"""What the rows of its tables mean to people."""

from soundstage_replicas.plugin import Display, Semantics
from soundstage_replicas.services.google.drive.kinds import Tables

BOOKKEEPING = {"formula_precedents"}
STAMPS: set[str] = set()
SEMANTICS: dict[str, Semantics] = {}
DISPLAYS: dict[str, Display] = {}
TEXT_TABLES: dict[str, str] = {}  # those that `text_of` reads, each with its column for the file's id


def text_of(tables: Tables, file_id: str) -> str:
    """All that a person reads in the file."""
    return ""
