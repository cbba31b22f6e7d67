"""The families that there are: the bundled ones, and those that other packages declare."""

import pkgutil
import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path

from soundstage_replicas.errors import BadInput
from soundstage_seeds.families import catalogue
from soundstage_seeds.families.scene import Scene

ENTRY_POINTS = "soundstage.families"

_NAME = re.compile(r"[a-z][a-z0-9_]{0,47}")


@dataclass(frozen=True)
class Family:
    name: str
    kind: str
    title: str
    is_novel: bool  # so it is never in the `train` split
    has_mail: bool  # so its tasks have Gmail beside the other services
    has_drive: bool  # and the same for Google Drive
    module: str
    source: Path
    plant: Callable[[Scene], None]


def bundled_families() -> list[Family]:
    names = sorted(it.name for it in pkgutil.iter_modules(catalogue.__path__))
    return [_load(it, f"{catalogue.__name__}.{it}") for it in names]


def installed_families() -> list[Family]:
    families = bundled_families()
    for entry in sorted(entry_points(group=ENTRY_POINTS), key=lambda it: it.name):
        if any(it.name == entry.name for it in families):
            raise BadInput(f"two families are named {entry.name!r}; rename the one in {entry.value}")
        families.append(_load(entry.name, entry.module))
    return families


def _load(name: str, module_name: str) -> Family:
    if not _NAME.fullmatch(name):
        raise BadInput(f"{name!r} is no name for a family: use up to 48 small letters, digits and `_`")
    try:
        module = import_module(module_name)
    except Exception as error:  # from another package's code
        raise BadInput(f"the family {name} cannot be loaded: importing {module_name} raised {error!r}") from error
    if lacking := [it for it in ("KIND", "plant", "solve") if not hasattr(module, it)]:
        raise BadInput(f"the family {name} cannot be loaded: {module_name} lacks {' and '.join(lacking)}")
    title = (module.__doc__ or name).strip().partition("\n")[0].removesuffix(".")
    is_novel, has_mail, has_drive = (bool(getattr(module, it, False)) for it in ("NOVEL", "MAIL", "DRIVE"))
    source = Path(str(module.__file__))
    return Family(name, module.KIND, title, is_novel, has_mail, has_drive, module_name, source, module.plant)
