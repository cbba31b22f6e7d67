"""Python runs this at start-up, from PYTHONPATH. It sets the clock, and makes aiohttp use the proxy variables.

It runs in the agent's interpreter, which may be older than ours.
"""

from __future__ import annotations

import os.path
import sys
from importlib.machinery import PathFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _AiohttpPatcher:
    """Waits for the import, so that programs without aiohttp pay nothing."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        spec: Any = PathFinder.find_spec(name, path) if name == "aiohttp.client" else None
        if spec is not None:
            execute = spec.loader.exec_module

            def execute_and_patch(module: Any) -> None:
                execute(module)
                module.ClientSession.__init__ = _trusting_environment(module.ClientSession.__init__)

            spec.loader.exec_module = execute_and_patch
        return spec


def _trusting_environment(initialise: Any) -> Any:
    from functools import wraps

    @wraps(initialise)
    def initialise_trusting(*args: Any, **options: Any) -> None:
        initialise(*args, **{**options, "trust_env": True})

    return initialise_trusting


def _run_shadowed_sitecustomize() -> None:
    # Only the entries after our own, so that two of these files cannot run each other in turn.
    folders = [os.path.abspath(entry) for entry in sys.path]  # noqa: PTH100
    own = folders.index(os.path.dirname(os.path.abspath(__file__)))  # noqa: PTH100, PTH120
    spec = PathFinder.find_spec("sitecustomize", sys.path[own + 1 :])
    if spec and spec.loader:
        from importlib.util import module_from_spec

        spec.loader.exec_module(module_from_spec(spec))


if os.path.isfile(os.environ.get("SOUNDSTAGE_CLOCK", "")):  # noqa: PTH113
    __import__("_soundstage_clock").keep_time(os.environ["SOUNDSTAGE_CLOCK"])
sys.meta_path.insert(0, _AiohttpPatcher())
_run_shadowed_sitecustomize()
