"""`office`, the suite of seed 0 from the bundled families."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from soundstage_seeds.families.planning import WorldPlan, plan_suite
from soundstage_seeds.families.registry import bundled_families
from soundstage_seeds.families.suite import solution_sources, write_worlds
from soundstage_seeds.worlds.generator import SIZES

PLAIN_TASKS = 2200
TASKS_WITH_MAIL, WORLDS_WITH_MAIL = 400, 5
TASKS_WITH_DRIVE, WORLDS_WITH_DRIVE = 400, 5
TASKS = PLAIN_TASKS + TASKS_WITH_MAIL + TASKS_WITH_DRIVE
# Any change to a world or a task changes it, and scores from before then no longer compare.
DIGEST = "f3fe83bd26b10169b9adbce857379ecdca4506c955ca74a457db097651f233ac"


def edition() -> str:
    """A short text that changes whenever its files would."""
    code = b"".join(it.read_bytes() for it in solution_sources(()).values())
    return hashlib.sha256(DIGEST.encode() + code).hexdigest()[:12]


def plans() -> list[WorldPlan]:
    """Families with mail or with Drive have worlds of their own, so that a change to them changes no other task."""
    with_drive = [it for it in bundled_families() if it.has_drive]
    others = [it for it in bundled_families() if not it.has_drive]
    return [
        *plan_suite(0, [it for it in others if not it.has_mail], PLAIN_TASKS, None),
        *plan_suite("0-mail", [it for it in others if it.has_mail], TASKS_WITH_MAIL, WORLDS_WITH_MAIL),
        *plan_suite("0-drive", with_drive, TASKS_WITH_DRIVE, WORLDS_WITH_DRIVE),
    ]


def write_office(folder: Path, progress: Callable[[int, int], None]) -> str:
    return write_worlds(folder, bundled_families(), plans(), SIZES["medium"], progress)
