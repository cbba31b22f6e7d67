"""Copies in memory of the folders that a model's code writes to. No link is followed, and no code runs meanwhile."""

import os
import stat
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from soundstage_replicas.errors import LimitReached

MAX_FILES, MAX_BYTES = 10_000, 100_000_000


class Entry(NamedTuple):
    path: str  # within the folder
    mode: int
    modified_ns: int
    data: bytes  # a file's, or where a link leads


Snapshot = list[Entry]


class Snapshots:
    """Takes them. Bytes that several hold are kept once, and count once towards the limit."""

    def __init__(self, earlier: Sequence[Snapshot] = ()) -> None:
        self._known = {it.data: it.data for snapshot in earlier for it in snapshot}
        self._size = sum(map(len, self._known))

    def take(self, folder: str) -> Snapshot:
        try:
            found = list(_walk(folder)) if os.path.isdir(folder) else []
            if sum(status.st_size for _, status in found) > MAX_BYTES:
                raise _too_large()
            return [
                Entry(path, status.st_mode, status.st_mtime_ns, self._once(_read(folder + path, status)))
                for path, status in found
            ]
        except OSError as error:
            raise LimitReached(f"one of the shell's files could not be read: {error.strerror}") from None

    def _once(self, data: bytes) -> bytes:
        if data not in self._known:
            if self._size + len(data) > MAX_BYTES:
                raise _too_large()
            self._size += len(data)
        return self._known.setdefault(data, data)


def restore(snapshot: Snapshot, folder: str) -> None:
    """Into an empty folder."""
    for entry in snapshot:
        if stat.S_ISDIR(entry.mode):
            os.mkdir(folder + entry.path)
        elif stat.S_ISLNK(entry.mode):
            os.symlink(entry.data, os.fsencode(folder + entry.path))
        else:
            with open(folder + entry.path, "xb") as file:
                file.write(entry.data)
    for entry in reversed(snapshot):
        os.utime(folder + entry.path, ns=(entry.modified_ns, entry.modified_ns), follow_symlinks=False)
        if not stat.S_ISLNK(entry.mode):
            os.chmod(folder + entry.path, entry.mode & 0o777)


def _walk(folder: str) -> Iterator[tuple[str, os.stat_result]]:
    """Each folder before what it holds. Sockets and pipes are left out."""
    paths = [f"/{name}" for name in os.listdir(folder)]
    for path in paths:
        if len(paths) > MAX_FILES:
            raise _too_large()
        status = os.lstat(folder + path)
        if stat.S_ISDIR(status.st_mode):
            paths += [f"{path}/{name}" for name in os.listdir(folder + path)]
        if stat.S_IFMT(status.st_mode) in (stat.S_IFDIR, stat.S_IFREG, stat.S_IFLNK):
            yield path, status


def _read(path: str, status: os.stat_result) -> bytes:
    if stat.S_ISREG(status.st_mode):
        with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
            return file.read(status.st_size) or b""
    return os.readlink(os.fsencode(path)) if stat.S_ISLNK(status.st_mode) else b""


def _too_large() -> LimitReached:
    return LimitReached(f"the shell had written over the limit of {MAX_FILES:,} files or {MAX_BYTES // 10**6} MB")
