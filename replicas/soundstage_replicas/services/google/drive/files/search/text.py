"""Finding files by the words of their names, and of all that they hold."""

import json
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from functools import lru_cache

from soundstage_replicas.plugin import Contents, Database, Index, Row, document_text, file_text
from soundstage_replicas.services.google.common.cpu_limit import check_time_left
from soundstage_replicas.services.google.common.words import pair_marks, words
from soundstage_replicas.services.google.drive.docs import tables as docs
from soundstage_replicas.services.google.drive.files.access import Access
from soundstage_replicas.services.google.drive.files.semantics import EDITORS_TEXT
from soundstage_replicas.services.google.drive.sheets import tables as sheets

MAX_CHARACTERS = 1_000_000  # of a file's text; a search does not find the rest


def _texts(db: Database, contents: Contents, file: Row) -> Iterator[str]:
    yield from (file["name"], file["description"] or "")
    if text_of := EDITORS_TEXT.get(file["mime_type"]):
        yield text_of(db, file["id"])[:MAX_CHARACTERS]
    yield from (_stored_text(contents, it) for it in (file["content"], file["indexable_text"]) if it)


@lru_cache(maxsize=32)  # reading a PDF starts a process
def _stored_text(contents: Contents, digest: str) -> str:
    data = contents.get(digest)
    if document := document_text(data, MAX_CHARACTERS):
        return document.text
    is_text = data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) or b"\0" not in data[:MAX_CHARACTERS]
    return file_text(data[:MAX_CHARACTERS]) if is_text and not data.startswith(b"%PDF") else ""


def _marks(db: Database, contents: Contents, file: Row) -> Iterator[str]:
    for text in map(words, _texts(db, contents, file)):
        yield from text
        yield from pair_marks(text)


NAMES = Index("drive_files", lambda db, contents, file: words(file["name"]))
FULL_TEXT = Index("drive_files", _marks, follows=docs.TEXT_TABLES | sheets.TEXT_TABLES, room=2)


def _phrases(value: str) -> list[list[str]]:
    """What is in double quotes is one phrase, and each word is one too."""
    quoted = re.findall(r'"([^"]*)"', value)
    return [*filter(None, map(words, quoted)), *([it] for it in dict.fromkeys(words(value)))]


def _spaced(text: list[str]) -> str:
    return f" {' '.join(text)} "


class Finder:
    """Each search gives rowids, or None if it has no words, and so rules out nothing."""

    def __init__(self, access: Access) -> None:
        self._access, self._call = access, access.call
        self._read: dict[int, str] = {}

    def by_name(self, value: str) -> set[int] | None:
        """A phrase need only start at the start of a word."""
        if not (phrases := _phrases(value)):
            return None
        index = NAMES.candidates(self._call)
        maybe = set.intersection(*(index.starting(it) for it in {word for phrase in phrases for word in phrase}))
        starts = [_spaced(it).rstrip() for it in phrases]
        names = self._call.db.query(f"SELECT rowid, name FROM drive_files WHERE {among('?')}", json.dumps(list(maybe)))
        spaced = {rowid: _spaced(words(name)) for rowid, name in names}
        return {rowid for rowid, name in spaced.items() if all(it in name for it in starts)}

    def by_text(self, value: str) -> set[int] | None:
        """The index is sure of single words, in the files that have not been written since it was made."""
        if not (phrases := _phrases(value)):
            return None
        index = FULL_TEXT.candidates(self._call)
        maybe = set.intersection(*(index.equal(it) for it in {m for p in phrases for m in (*p, *pair_marks(p))}))
        unsure = maybe if any(len(it) > 1 for it in phrases) else index.equal("")
        wanted = list(map(_spaced, phrases))
        return maybe - {rowid for rowid in unsure if not all(it in self._text(rowid) for it in wanted)}

    def _text(self, rowid: int) -> str:
        if rowid not in self._read:
            check_time_left()
            db, contents = self._call.db, self._call.contents
            files = filter(self._access.role, db.select("drive_files", "WHERE rowid = ?", rowid))
            self._read[rowid] = "|".join(_spaced(words(text)) for it in files for text in _texts(db, contents, it))
        return self._read[rowid]


def among(parameter: str, column: str = "rowid") -> str:
    return f"{column} IN (SELECT value FROM json_each({parameter}))"
