"""Made-up benchmark results."""

from hashlib import sha256

from soundstage.bench.outcomes import OUTCOMES_FILE, SETTINGS_FILE, Outcome, Settings

SETTINGS = Settings(suite="tiny", agent="command")


def outcome(task, satisfied=1, available=1, trial=0, **others):
    fields = {
        "seed": trial,
        "services": ["slack"],
        "run_id": sha256(f"{task} {trial}".encode()).hexdigest()[:32],
        "status": "finished",
        "passed": satisfied == available,
        "reward": satisfied / (available or 1),
        "collateral": 0,
        "gaps": 0,
        "seconds": 1.0,
    }
    return Outcome(task=task, trial=trial, assertions_passed=satisfied, assertions=available, **fields | others)


def write_results(folder, outcomes, settings=SETTINGS):
    """With a stand-in for each run's page."""
    folder.mkdir(exist_ok=True)
    (folder / SETTINGS_FILE).write_text(settings.model_dump_json(), encoding="utf-8")
    (folder / OUTCOMES_FILE).write_text("".join(f"{it.model_dump_json()}\n" for it in outcomes), encoding="utf-8")
    for it in outcomes:
        (folder / it.page).parent.mkdir(exist_ok=True)
        (folder / it.page).write_text(f"<h1>{it.run_id}</h1>")
    return folder
