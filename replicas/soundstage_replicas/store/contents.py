"""Bytes kept once, under their SHA-256, for all templates and environments."""

import hashlib
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from soundstage_replicas.errors import StorageFailed
from soundstage_replicas.files import PRIVATE, write_atomically
from soundstage_replicas.store.claims import note_storing

DIGEST = re.compile(rb"[0-9a-f]{64}")
_MENDING = "importing its template again mends it"


class Contents:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.claims = folder.resolve().with_name("claims")

    def put(self, data: bytes) -> str:
        digest = hashlib.sha256(data).hexdigest()
        with writing_to(self._folder):
            note_storing(self.claims)
            if not self._path(digest).exists():
                write_stored(self._path(digest), data)
            try:
                os.utime(self._path(digest), (now := time.time(), now))  # pruning spares what was stored lately
            except FileNotFoundError:  # it has just been pruned
                write_stored(self._path(digest), data)
        return digest

    def get(self, digest: str) -> bytes:
        """A damaged file is moved aside, so that storing the same bytes again mends it."""
        path = self._path(digest)
        try:
            data = path.read_bytes()
        except OSError as error:
            raise StorageFailed(f"cannot read the stored file {path}: {error.strerror}; {_MENDING}") from None
        if hashlib.sha256(data).hexdigest() != digest:
            with suppress(OSError):
                path.replace(path.with_suffix(".damaged"))
            raise StorageFailed(f"the stored file {path} is damaged: its bytes do not match its hash; {_MENDING}")
        return data

    def size(self, digest: str) -> int:
        return self._path(digest).stat().st_size if digest in self else 0

    def paths(self) -> list[Path]:
        return list(self._folder.glob("*/*"))

    def __contains__(self, digest: str) -> bool:
        return self._path(digest).exists()

    def _path(self, digest: str) -> Path:
        return self._folder / digest[:2] / digest


def write_stored(path: Path, data: bytes) -> None:
    """Write a file of the data folder, where a failure is the disk's and no fault of the input."""
    with writing_to(path.parent):
        write_atomically(path, data, PRIVATE)


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageFailed(f"cannot write to {folder}: {error.strerror}") from None
