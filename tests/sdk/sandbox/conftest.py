"""Every home, key and project in these tests is a dummy that the test made."""

import pytest

from soundstage.sandbox.notices import notify
from tests.conftest import require
from tests.support.offline import can_seal


@pytest.fixture(autouse=True)
def _nothing_said_yet():
    notify.cache_clear()


@pytest.fixture
def _seal():
    require(can_seal(), "needs unprivileged namespaces")


@pytest.fixture
def env(stage):
    with stage.environment("company/slack") as opened:
        yield opened


@pytest.fixture
def home(tmp_path, monkeypatch):
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The working folder."""
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path / "project"
