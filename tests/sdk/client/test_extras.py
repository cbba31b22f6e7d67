import importlib
import re
import sys
import tomllib

import pytest

from soundstage import MissingExtra
from tests.support.paths import ROOT


@pytest.mark.parametrize(
    ("module", "package", "extra"),
    [
        ("openai_agents", "agents", "openai-agents"),
        ("langchain", "langchain", "langchain"),
        ("smolagents", "smolagents", "smolagents"),
        ("inspect_ai", "inspect_ai", "inspect"),
        ("verifiers", "verifiers", "verifiers"),
        ("openenv", "openenv", "openenv"),
        ("trl", "datasets", "trl"),
        ("skyrl", "skyrl_gym", "skyrl"),
    ],
)
def test_a_missing_extra_says_what_to_install(monkeypatch, module, package, extra):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(MissingExtra, match=re.escape(f"pip install '.[{extra}]'")):
        importlib.import_module(f"soundstage.integrations.{module}")
    assert extra in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
