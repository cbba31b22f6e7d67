"""The data folder's SQLite file, and its format version."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing
from pathlib import Path
from typing import Any

import aiosqlite
from filelock import FileLock

from soundstage_replicas.errors import SoundstageError, StorageFailed

FORMAT = 3  # the first that was released. A later one needs a migration from it
_TABLES = """
    CREATE TABLE records (kind TEXT NOT NULL, id TEXT NOT NULL, document TEXT NOT NULL, PRIMARY KEY (kind, id));
    CREATE TABLE steps (
        environment_id TEXT NOT NULL,
        number INTEGER NOT NULL,
        service TEXT NOT NULL,
        operation TEXT NOT NULL,
        clock TEXT NOT NULL,
        id_counter INTEGER NOT NULL,
        gap TEXT,
        statements BLOB NOT NULL,
        user_id TEXT NOT NULL,
        heads BLOB NOT NULL,
        request_body BLOB NOT NULL,
        reply_body BLOB NOT NULL,
        origin TEXT NOT NULL DEFAULT 'agent',
        rule TEXT,
        fault TEXT,
        PRIMARY KEY (environment_id, number)
    );
    CREATE TABLE deliveries (position INTEGER PRIMARY KEY, environment_id TEXT NOT NULL, document TEXT NOT NULL);
    CREATE INDEX deliveries_by_environment ON deliveries (environment_id);
"""
BUSY_SECONDS = 60
WRITES_PER_CHECKPOINT = 256
_STORAGE_FAULTS = "SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_BUSY"


class Disk:
    """Short statements run on the event loop, because a hop to another thread costs three times what they do.

    Whatever can take long runs on aiosqlite's thread: large reads, waiting for another process, and checkpoints.
    """

    def __init__(self, path: Path, direct: sqlite3.Connection, threaded: aiosqlite.Connection) -> None:
        self._path = path
        self._direct = direct
        self._threaded = threaded
        self._writes = 0
        self._writing = asyncio.Lock()

    async def slow(self, sql: str, parameters: Sequence[object]) -> list[Any]:
        """A statement that may take long."""
        return list(await self._threaded.execute_fetchall(sql, parameters))

    async def quick(self, sql: str, parameters: Sequence[object]) -> list[Any]:
        """A statement on a few rows, by an index."""
        try:
            return self._direct.execute(sql, parameters).fetchall()
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
                raise
        return await self.slow(sql, parameters)

    async def write(self, sql: str, parameters: Sequence[object], *, is_long: bool = False) -> None:
        # The lock holds other writes back during a checkpoint. Otherwise the WAL could never start over.
        async with self._writing:
            self._writes += 1
            # Only the threaded connection checkpoints, and it does so after a write of its own.
            execute = self.slow if is_long or not self._writes % WRITES_PER_CHECKPOINT else self.quick
            try:
                await execute(sql, parameters)
            except sqlite3.OperationalError as error:
                if error.sqlite_errorname.startswith(_STORAGE_FAULTS):
                    raise StorageFailed(f"cannot write to {self._path}: {error}{_room_hint(error)}") from None
                raise


@asynccontextmanager
async def open_disk(home: Path) -> AsyncIterator[Disk]:
    path = home / "journal.sqlite"
    async with AsyncExitStack() as stack:
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Switching to WAL does not wait for other processes, so those that start together take turns.
            with FileLock(home / "journal.lock"):
                _prepare(path)
            direct = stack.enter_context(closing(sqlite3.connect(path, isolation_level=None, timeout=BUSY_SECONDS)))
            direct.executescript("PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 0; PRAGMA busy_timeout = 0")
            threaded = await stack.enter_async_context(
                aiosqlite.connect(path, isolation_level=None, timeout=BUSY_SECONDS)
            )
            await threaded.execute_fetchall("PRAGMA synchronous = NORMAL")
        except (OSError, sqlite3.DatabaseError) as error:
            raise StorageFailed(f"cannot open {path}: {error}{_room_hint(error)}") from None
        yield Disk(path, direct, threaded)


def _room_hint(error: Exception) -> str:
    """With no room for the WAL's index, SQLite says only "disk I/O error"."""
    return "; the disk may be full" if getattr(error, "sqlite_errorname", "") == "SQLITE_IOERR_SHMSIZE" else ""


def _prepare(path: Path) -> None:
    with closing(sqlite3.connect(path, isolation_level=None, timeout=BUSY_SECONDS)) as connection:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > FORMAT:
            raise SoundstageError(
                f"{path} has format {version}, and this release reads up to {FORMAT}; upgrade Soundstage"
            )
        if 0 < version < FORMAT:
            raise SoundstageError(f"{path} has format {version}, which no release wrote; use another data folder")
        connection.execute("PRAGMA journal_mode = WAL")
        if not version:
            connection.executescript(f"BEGIN; {_TABLES}; PRAGMA user_version = {FORMAT}; COMMIT;")
