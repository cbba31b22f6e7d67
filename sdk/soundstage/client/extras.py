"""Optional dependencies."""

from collections.abc import Iterator
from contextlib import contextmanager

from soundstage_replicas.errors import MissingExtra


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Put this round the imports of an extra's packages, so that their absence says what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        advice = f"install the `{extra}` extra, as with `pip install '.[{extra}]'` in a clone of Soundstage"
        raise MissingExtra(f"this needs the package {error.name}: {advice}") from error
