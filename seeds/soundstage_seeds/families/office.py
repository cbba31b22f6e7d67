"""`office`, the suite of seed 0 from the bundled families."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from soundstage_seeds.families.registry import bundled_families
from soundstage_seeds.families.suite import solution_sources, write_suite

TASKS = 2200
# Any change to a world or a task changes it, and scores from before then no longer compare.
DIGEST = "4e2c74f27eaae7f9970a5dcbea8066c9a2014e08f7fa7e1310646441aad5334d"


def edition() -> str:
    """A short text that changes whenever its files would."""
    code = b"".join(it.read_bytes() for it in solution_sources(()).values())
    return hashlib.sha256(DIGEST.encode() + code).hexdigest()[:12]


def write_office(folder: Path, progress: Callable[[int, int], None]) -> str:
    return write_suite(folder, bundled_families(), seed=0, tasks=TASKS, progress=progress)
