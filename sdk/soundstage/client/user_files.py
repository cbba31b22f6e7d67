"""Writing a file that belongs to the user, outside the data folder."""

import stat
import uuid
from contextlib import suppress
from pathlib import Path


def write_users_file(path: Path, data: bytes) -> None:
    """All of it or none. An earlier file's permissions stay, and a new one gets the usual ones."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}")
    try:
        with draft.open("xb") as file:
            with suppress(FileNotFoundError):
                if stat.S_ISREG(mode := path.lstat().st_mode):
                    draft.chmod(stat.S_IMODE(mode))
            file.write(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
