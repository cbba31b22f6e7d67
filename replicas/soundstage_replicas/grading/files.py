"""Letting a predicate read a file's text, where a row holds only the hash of its bytes."""

from collections.abc import Mapping
from functools import cached_property
from typing import Self

from soundstage_replicas.store.contents import Contents
from soundstage_replicas.store.diff import Change
from soundstage_replicas.store.schema import Schema


class StoredFile(str):
    """The hash, which can also give the text."""

    _contents: Contents

    @classmethod
    def of(cls, digest: str, contents: Contents) -> Self:
        stored = cls(digest)
        stored._contents = contents
        return stored

    @cached_property
    def text(self) -> str:
        return self._contents.get(self).decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


def with_files(changes: list[Change], schemas: Mapping[str, Schema], contents: Contents) -> list[Change]:
    for change in changes:
        columns = schemas[change.service].graded[change.table]
        for name in (name for name, column in columns.items() if column.type == "CONTENT_TEXT"):
            for row in (it for it in (change.before, change.first, change.after) if it and it[name]):
                row[name] = StoredFile.of(row[name], contents)
    return changes
