import pytest

from tests.replicas.services.google.calendar.office import SEED, Google
from tests.replicas.services.google.opening import opener


@pytest.fixture(scope="session")
def office(stage, tmp_path_factory):
    """Opens the office as one of its people."""
    open_with = opener(stage, tmp_path_factory.mktemp("calendar"), SEED, Google)
    return lambda user="ana", **options: open_with(user=user, **options)


@pytest.fixture
def google(office):
    with office() as opened:
        yield opened
