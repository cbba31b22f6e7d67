"""Writing the authority's and the clients' files."""

import os
import tempfile
from pathlib import Path


def replace_file(path: Path, data: bytes, mode: int) -> None:
    """A reader sees all of it or none, and a failure leaves no part of it behind."""
    descriptor, name = tempfile.mkstemp(dir=path.parent)  # only its owner can read it yet
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
        draft.chmod(mode)
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None  # a failed write names no file
    finally:
        draft.unlink(missing_ok=True)
