import pytest

from tests.replicas.services.google.drive.file_room import SEED, Drive
from tests.replicas.services.google.opening import opener


@pytest.fixture(scope="session")
def file_room(stage, tmp_path_factory):
    """Opens the firm's files, or another template's, as its user."""
    return opener(stage, tmp_path_factory.mktemp("drive"), SEED, Drive)


@pytest.fixture
def drive(file_room):
    with file_room() as opened:
        yield opened
        assert opened.env.current_run.replay().divergence is None
