"""Writing a generated suite: its worlds, its tasks and the code of their solutions."""

import hashlib
import json
import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import soundstage_seeds
from soundstage_replicas.errors import BadInput
from soundstage_seeds.families.planning import Order, WorldPlan, plan_suite
from soundstage_seeds.families.registry import Family
from soundstage_seeds.families.scene import Level, Scene
from soundstage_seeds.worlds.generator import SIZES, VIEWS, Size, build_firm, seed_files
from soundstage_seeds.worlds.model.firm import Firm

_PACKAGE = Path(soundstage_seeds.__file__).parent


def write_suite(
    folder: Path,
    families: Sequence[Family],
    *,
    seed: int,
    tasks: int,
    worlds: int | None = None,
    size: Size = SIZES["medium"],
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> str:
    """Write a suite, and give the SHA-256 of its tasks and seeds.

    Args:
        folder: An empty one.
        families: Those that its tasks come from.
        seed: Decides every byte.
        tasks: How many it has.
        worlds: How many they are spread over. The default gives each about 110.
        size: That of each world, before its tasks are planted.
        progress: Is told how many tasks are written, and how many there are.
    """
    return write_worlds(folder, families, plan_suite(seed, families, tasks, worlds), size, progress)


def write_worlds(
    folder: Path,
    families: Sequence[Family],
    plans: Sequence[WorldPlan],
    size: Size,
    progress: Callable[[int, int], None],
) -> str:
    """As `write_suite`, for `plans` that are made already."""
    digest, done, tasks = hashlib.sha256(), 0, sum(len(it.orders) for it in plans)
    progress(0, tasks)
    for plan in plans:
        (folder / "worlds" / plan.name).mkdir(parents=True)
        for name, data in _world_files(plan, size):
            (folder / name).write_bytes(data)
            digest.update(f"{name} {len(data)}\n".encode() + data)
        progress(done := done + len(plan.orders), tasks)
    for name, source in solution_sources(families).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, folder / name)
    return digest.hexdigest()


def solution_sources(families: Sequence[Family]) -> dict[str, Path]:
    """The files that a suite takes along, by their places in it, so that no later release changes its solutions."""
    own = [
        _PACKAGE / "__init__.py",
        *(it for part in ("families", "worlds") for it in sorted((_PACKAGE / part).rglob("*.py"))),
    ]
    return {
        "solutions/solve.py": _PACKAGE / "families/solving/solve.py",
        **{f"solutions/{it.relative_to(_PACKAGE.parent).as_posix()}": it for it in own},
        **{f"solutions/{_module(it)}.py": it.source for it in families if it.source not in own},
    }


def _module(family: Family) -> str:
    return family.module if family.source.is_relative_to(_PACKAGE) else f"family_{family.name}"


def _world_files(plan: WorldPlan, size: Size) -> Iterator[tuple[str, bytes]]:
    firm = build_firm(f"world {plan.name}", size)
    scenes = [_plant(firm, it.family, it.level) for it in plan.orders]
    # A second situation in the same words, so that those words do not lead to the one that is asked about.
    for family, count in Counter(it.family for it in plan.orders).items():
        if count == 1:
            _plant(firm, family, "medium")
    for name, data in seed_files(firm, _services(*(it.family for it in plan.orders))):
        yield f"worlds/{plan.name}/{name}", data
    for order, scene in zip(plan.orders, scenes, strict=True):
        text = json.dumps(_task(plan, order, scene), ensure_ascii=False, indent=1)
        yield f"{order.family.name}-{order.number:03}.json", f"{firm.tracker.with_keys(text)}\n".encode()


def _services(*families: Family) -> list[str]:
    is_needed = {"gmail": any(it.has_mail for it in families), "drive": any(it.has_drive for it in families)}
    return [it for it in VIEWS if is_needed.get(it, True)]


def _plant(firm: Firm, family: Family, level: Level) -> Scene:
    scene = Scene(firm, level)
    family.plant(scene)
    if not scene.prompt:
        raise BadInput(f"the family {family.name} gave no prompt: its `plant` must call `scene.ask`")
    return scene


def _task(plan: WorldPlan, order: Order, scene: Scene) -> dict[str, object]:
    family = order.family
    labels = {"family": family.name, "kind": family.kind, "world": plan.name, "level": order.level}
    return {
        "title": family.title,
        "prompt": scene.prompt,
        "templates": [f"worlds/{plan.name}/{it}.json" for it in _services(family)],
        "metadata": {**labels, "split": plan.split(family)},
        **{key: it for key, it in scene.expect.document.items() if it},
        "solution": ["python", "solutions/solve.py", _module(family), json.dumps(scene.asked, ensure_ascii=False)],
    }
