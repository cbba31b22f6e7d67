"""Which files of a folder are tasks."""

from collections import Counter
from pathlib import Path

from soundstage_replicas.errors import BadInput

TASK_SUFFIXES = (".yaml", ".yml", ".json")


def task_files(folder: Path) -> list[Path]:
    """Those in the folder, and each `task.yaml` below it."""
    found = {*folder.iterdir(), *folder.rglob("task.*")}
    tasks = (it for it in found if it.suffix.lower() in TASK_SUFFIXES and not it.stem.endswith(".schema"))
    return sorted(it for it in tasks if not any(part.startswith(".") for part in it.relative_to(folder).parts))


def task_name(path: Path) -> str:
    return path.absolute().parent.name if path.stem == "task" else path.stem


def check_distinct(names: list[str], source: Path) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise BadInput(f"{source} holds two tasks named {repeated[0]!r}")
