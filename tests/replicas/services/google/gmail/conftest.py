import pytest

from tests.replicas.services.google.gmail.post_room import SEED, Gmail
from tests.replicas.services.google.opening import opener


@pytest.fixture(scope="session")
def post_room(stage, tmp_path_factory):
    """Opens the firm's mail as Ana."""
    return opener(stage, tmp_path_factory.mktemp("gmail"), SEED, Gmail)


@pytest.fixture
def gmail(post_room):
    with post_room() as opened:
        yield opened
        assert opened.env.current_run.replay().divergence is None
