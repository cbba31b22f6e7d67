"""The pytest plugin. pytest loads it for every project, so it imports nothing of ours until a fixture is used."""

import io
import os
from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from soundstage import Environment, Soundstage

_USED = pytest.StashKey[tuple["Soundstage", "Environment"]]()


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "soundstage(*templates, **options): how to make the test's soundstage_env")


@pytest.fixture(scope="session")
def soundstage_stage(tmp_path_factory: pytest.TempPathFactory) -> Iterator["Soundstage"]:
    """The server at SOUNDSTAGE_URL, or an embedded one with its data in SOUNDSTAGE_HOME or a temporary folder."""
    from soundstage import Soundstage

    home = os.environ.get("SOUNDSTAGE_HOME") or tmp_path_factory.mktemp("soundstage")
    with Soundstage(os.environ.get("SOUNDSTAGE_URL"), home=home) as stage:
        yield stage


@pytest.fixture
def soundstage_env(
    soundstage_stage: "Soundstage", request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch
) -> Iterator["Environment"]:
    """The test's own environment. Its variables are set, so clients that the test makes reach the replicas."""
    from soundstage.sandbox.in_process import redirected

    marker = request.node.get_closest_marker("soundstage")
    templates, options = (marker.args, marker.kwargs) if marker else ((), {})
    with (
        soundstage_stage.environment(*templates, **options) as env,
        redirected(env.info, soundstage_stage.home) as variables,
    ):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        request.node.stash[_USED] = soundstage_stage, env
        yield env


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.failed and report.when == "call" and _USED in item.stash:
        report.sections.append(("Soundstage", _describe(*item.stash[_USED])))
    return report


def _describe(stage: "Soundstage", env: "Environment") -> str:
    from rich.console import Console

    from soundstage import SoundstageError
    from soundstage.pages.terminal import print_report

    text = io.StringIO()
    try:
        print_report(Console(file=text, highlight=False, color_system=None), env.current_run)
    except SoundstageError as error:  # an exception in this hook would end the whole session
        return f"The run cannot be read: {error}"
    return f"{text.getvalue()}The data folder is {stage.home}"
