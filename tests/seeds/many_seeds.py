"""`make test-families`: every family on many seeds, in worlds of the full size."""

import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from soundstage import Soundstage
from soundstage.authoring.checking import check_task
from soundstage_seeds.families.registry import bundled_families
from soundstage_seeds.families.suite import write_suite

SOUND = 0, 1, []


def rewards(stage, task):
    """That of doing nothing, whatever it then says, that of the solution, and what went wrong in the solution's run."""
    with stage.environment(task=task) as env:
        idle = max(env.grade(answer=it).reward for it in ("", "done", "blocked", "declined"))
        solved = env.solve(capture_output=True, text=True)
        verdict = env.grade(answer=solved.stdout)
    return idle, verdict.reward, [*filter(None, [solved.stderr]), *verdict.failures, *verdict.gaps]


def problems(stage, checks, task):
    if (found := rewards(stage, task)) != SOUND:
        return [found]
    return check_task(stage, task).problems if checks else []


def count_unsound(seed, checks):
    families = bundled_families()
    with TemporaryDirectory() as folder, Soundstage(home=Path(folder, "home")) as stage, ThreadPoolExecutor(2) as pool:
        write_suite(Path(folder, "suite"), families, seed=seed, tasks=len(families))
        tasks = stage.tasks(Path(folder, "suite"))
        found = dict(zip((it.name for it in tasks), pool.map(partial(problems, stage, checks), tasks), strict=True))
    unsound = {name: it for name, it in found.items() if it}
    print(f"Seed {seed}: {len(tasks) - len(unsound)} of {len(tasks)} tasks are sound", unsound or "", flush=True)
    return len(unsound)


if __name__ == "__main__":
    sys.exit(bool(sum(count_unsound(int(it), "--check" in sys.argv) for it in sys.argv[1:] if it != "--check")))
