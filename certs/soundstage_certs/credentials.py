"""The files that clients sign in with. A service says what they hold, apart from a private key."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path, PurePath
from typing import TypeVar

from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import BestAvailableEncryption, Encoding, NoEncryption, PrivateFormat

from soundstage_replicas.files import write_atomically
from soundstage_replicas.wire.oauth import ENCRYPTED_KEY, PASSPHRASE, PRIVATE_KEY

AnyPath = TypeVar("AnyPath", bound=PurePath)

_KEY_MARK = re.compile(f"{PRIVATE_KEY}|{ENCRYPTED_KEY}")
_WHOLE_KEY = re.compile(rb"-----BEGIN [A-Z ]+-----[A-Za-z0-9+/=\n]+-----END [A-Z ]+-----\n")
_READABLE = 0o644  # the sandbox's user may not be ours, and nothing here is of use without the proxy's password


def paths(folder: AnyPath, variables: Iterable[str]) -> dict[str, AnyPath]:
    """By variable, the file that it names."""
    return {name: folder / PurePath(f"{name.lower()}.json").name for name in variables}


def digest(files: Mapping[str, str]) -> str:
    """A name for a folder, which environments with the same files can share."""
    return hashlib.sha256(json.dumps(files).encode()).hexdigest()[:16]


def write_files(folder: Path, files: Mapping[str, str], key_folder: Path) -> None:
    """`files` has their JSON by variable. Keys are kept in `key_folder`, since they are slow to make."""
    if not files:
        return
    folder.mkdir(exist_ok=True)
    folder.chmod(0o755)
    for name, path in paths(folder, files).items():
        text = _KEY_MARK.sub(lambda it: json.dumps(_key(key_folder, it[0]))[1:-1], files[name])
        write_atomically(path, text.encode(), _READABLE)


def copy_to_home(folder: Path, home_files: Mapping[str, str], home: Path) -> None:
    """`home_files` has, by path in `home`, the variable of a file that was written in `folder`."""
    sources = paths(folder, home_files.values())
    for path, name in home_files.items():
        target = Path(os.path.realpath(home / path))
        # A fork starts with what the agent left in its parent's home, which may be a link or a file in the way.
        with suppress(OSError):
            if target.is_relative_to(home.resolve()) and not target.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(sources[name], target)


def _key(folder: Path, mark: str) -> str:
    """No vendor knows it, and no replica checks its signatures."""
    path = folder / ("key.pem" if mark == PRIVATE_KEY else "encrypted-key.pem")
    if not (path.exists() and _WHOLE_KEY.fullmatch(path.read_bytes())):
        encryption = NoEncryption() if mark == PRIVATE_KEY else BestAvailableEncryption(PASSPHRASE.encode())
        pem = rsa.generate_private_key(65537, 2048).private_bytes(Encoding.PEM, PrivateFormat.PKCS8, encryption)
        write_atomically(path, pem, _READABLE)
    return path.read_text(encoding="ascii")
