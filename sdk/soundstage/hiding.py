"""Which files a sealed command must not read, and which it must not change."""

import hashlib
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import soundstage_certs
import soundstage_proxy
import soundstage_replicas
import soundstage_seeds
from soundstage_proxy.home import default_home
from soundstage_replicas.errors import BadInput

_PACKAGES = soundstage_certs, soundstage_proxy, soundstage_replicas, soundstage_seeds


def remember_source(home: Path, source: Path) -> None:
    """Note where an import came from, since the answers are there too."""
    link = home / "sources" / hashlib.sha256(os.fsencode(source.resolve())).hexdigest()
    link.parent.mkdir(exist_ok=True)
    with suppress(FileExistsError):
        link.symlink_to(source.resolve())


def stored_answers(home: Path) -> list[Path]:
    """This data folder and the default one, with the sources of their imports."""
    homes = dict.fromkeys((home, default_home()))
    return [*homes, *(link for it in homes for link in it.glob("sources/*"))]


def hidden_paths(home: Path, others: Iterable[Path], working_folder: Path | None) -> list[Path]:
    bundled = (it.parent for it in (*soundstage_seeds.BUNDLED_TEMPLATES, *soundstage_seeds.BUNDLED_SUITES))
    own_history = Path(soundstage_seeds.__file__).parents[2] / ".git"  # there only when run from a clone
    paths = _outermost((*stored_answers(home), *bundled, own_history, *others, *_sockets(), *_disks()))
    for path in paths:
        if working_folder and working_folder.is_relative_to(path):
            raise BadInput(f"the working folder is in {path}, which is hidden from agents; run from another folder")
    return paths


def read_only_paths(working_folder: Path) -> list[Path]:
    """The code of the server, which goes on importing modules while the command runs."""
    python = (Path(it).resolve() for it in (sys.prefix, sys.base_prefix, *sys.path))
    ours = (Path(str(it)).parent for it in (__file__, *(package.__file__ for package in _PACKAGES)))
    return _outermost((*ours, *(it for it in python if not working_folder.is_relative_to(it))))


def parents_of(paths: Iterable[Path]) -> list[Path]:
    """If one of these could be renamed, the command could put its own files in the place of ours."""
    return sorted({parent for path in paths for parent in path.resolve().parents[:-1]})


def _outermost(paths: Iterable[Path]) -> list[Path]:
    existing = {Path(os.path.realpath(path)) for path in paths if os.path.exists(path)}  # noqa: PTH110 - never raises
    return sorted(path for path in existing if existing.isdisjoint(path.parents))


def _sockets() -> Iterator[Path]:
    """A network namespace does not close those that have a path, such as Docker's, tmux's or an SSH agent's."""
    bound = (line.partition(b" /")[2] for line in Path("/proc/net/unix").read_bytes().splitlines())
    yield from filter(_is_socket, {Path("/", os.fsdecode(name)) for name in bound if name})
    # One that was mounted into our container is bound in another namespace, and so is not in that list.
    yield from filter(_is_socket, _files_under("/run"))


def _disks() -> Iterator[Path]:
    return (path for path in _files_under("/dev") if stat.S_ISBLK(_mode(path)) and os.access(path, os.R_OK))


def _files_under(top: str) -> Iterator[Path]:
    for folder, inner, names in os.walk(top):
        if folder.count("/") > 3:  # deeper down are such things as mounted drives
            inner.clear()
        yield from (Path(folder, name) for name in names)


def _is_socket(path: Path) -> bool:
    return stat.S_ISSOCK(_mode(path))


def _mode(path: Path) -> int:
    try:
        return path.lstat().st_mode
    except OSError:
        return 0
