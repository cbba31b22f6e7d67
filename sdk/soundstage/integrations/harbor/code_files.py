"""The files that a solution or a check needs. An export is passed on, so the rest of the task's folder stays out."""

import glob
import gzip
import io
import os
import re
import tarfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from soundstage.client.tasks import Task
from soundstage.sandbox.check_sources import CheckSources
from soundstage.sandbox.paths import read_start
from soundstage.sandbox.solutions import CODE_SUFFIXES, MAX_SOURCE_BYTES, used_by
from soundstage.sandbox.suite_files import data_files
from soundstage_replicas.errors import BadInput
from soundstage_replicas.tasks.task_files import files_near, tasks_among

MAX_FILES, MAX_BYTES = 10_000, 100_000_000

_FIELD = re.compile(r"\$?\{[\w.]*\}|\$\w+|%[sd]")  # what a program fills into a name
_QUOTED = re.compile(r"""(?=["']([^"'\n\0]{1,200})["'])""")
_BARE = re.compile(r"[\w*./-]+")
_RELATIVE = re.compile(r"(\.\.?/)*\w")


@dataclass(frozen=True)
class CodeFiles:
    files: tuple[Path, ...]
    folder: Path  # the task's

    def place(self, path: Path) -> str:
        """Its path below a folder that holds all of them."""
        return path.relative_to(self._root).as_posix()

    def archive(self) -> bytes:
        """As one file, since thousands of tasks may each have a hundred."""
        buffer = io.BytesIO()
        with tarfile.open(fileobj=buffer, mode="w") as archive:
            for path in self.files:
                member, data = tarfile.TarInfo(self.place(path)), read(path)
                member.size, member.mode = len(data), 0o755 if os.access(path, os.X_OK) else 0o644
                archive.addfile(member, io.BytesIO(data))
        return gzip.compress(buffer.getvalue(), mtime=0)

    @cached_property
    def _root(self) -> str:
        return os.path.commonpath([self.folder, *self.files])


class TaskFolder:
    """Finds the code of its tasks. What they share is read once."""

    def __init__(self, path: Path) -> None:
        if not path.is_dir():
            raise BadInput(f"its folder, {path}, is not on this machine")
        self._path = _normal(path)
        self._gather, self._within = cache(self._with_what_they_name), cache(self._files_within)

    def of_solution(self, task: Task, command: str) -> CodeFiles:
        # What the seal hides includes a whole folder of solutions, since a program there may load any of them.
        hidden = (self._path / os.path.relpath(it, self._path.resolve()) for it in task.solution_files)
        return self._gather(frozenset([*self._named_by(command, self._path), *self._all_within(hidden)]))

    def of_check(self, check: CheckSources) -> CodeFiles:
        return self._gather(frozenset(_normal(it.path) for it in check.sources.values() if it.path.is_file()))

    def _with_what_they_name(self, starts: frozenset[Path]) -> CodeFiles:
        found, waiting, size = set[Path](), sorted(starts), 0
        for path in waiting:
            if path in found or self._is_hidden(path):
                continue
            found.add(path)
            if len(found) > MAX_FILES or (size := size + path.stat().st_size) > MAX_BYTES:
                raise BadInput(f"its code names over {MAX_FILES:,} files or {MAX_BYTES // 10**6} MB, such as {path}")
            if path.suffix in CODE_SUFFIXES or read_start(str(path), 2) == b"#!":
                waiting += self._named_by(read_start(str(path), MAX_SOURCE_BYTES).decode(errors="replace"), path.parent)
                waiting += filter(os.path.isfile, (it / "__init__.py" for it in path.parents if self._holds(it)))
        return CodeFiles(tuple(sorted(found)), self._path)

    def _named_by(self, text: str, own_folder: Path) -> Iterator[Path]:
        """The modules that a command or some code imports, and the files, folders and patterns that it names."""
        yield from map(_normal, filter(os.path.isfile, used_by(text, str(own_folder), str(self._path))))
        pattern = _FIELD.sub("*", text)
        words = {*_QUOTED.findall(pattern), *(it for it in _BARE.findall(pattern) if "." in it or "/" in it)}
        for name in filter(_RELATIVE.match, {it.removeprefix("*/") for it in words}):
            for start in {own_folder, self._path}:
                if os.path.isfile(start / name):  # noqa: PTH113, since `Path.is_file` raises for a long name
                    yield _normal(start / name)
                else:
                    matches = glob.iglob(glob.escape(name).replace("[*]", "*"), root_dir=start)  # noqa: PTH207
                    yield from self._all_within(start / it for it in matches)

    def _all_within(self, paths: Iterable[Path]) -> Iterator[Path]:
        return (it for path in filter(self._holds, map(_normal, paths)) for it in self._within(path))

    def _files_within(self, path: Path) -> list[Path]:
        files = filter(Path.is_file, path.rglob("*") if path.is_dir() else [path])
        return [it for it in files if os.path.realpath(it) not in self._tasks_and_seeds]

    @cached_property
    def _tasks_and_seeds(self) -> set[str]:
        return set(data_files(tasks_among(files_near(self._path))))

    def _holds(self, path: Path) -> bool:
        return self._path in path.parents

    def _is_hidden(self, path: Path) -> bool:
        """Such as `.env`."""
        parts = os.path.relpath(path, self._path).split(os.sep)  # noqa: PTH206
        return any(it == "__pycache__" or (it.startswith(".") and it != "..") for it in parts)


def read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None


def _normal(path: str | Path) -> Path:
    """Links stay, since the code knows its files by those names."""
    return Path(os.path.normpath(path))
