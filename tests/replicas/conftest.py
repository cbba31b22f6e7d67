import pytest

from soundstage import Soundstage
from tests.support.plugins import site_in


@pytest.fixture(scope="module")
def plugged(tmp_path_factory):
    """A server with the example's service, and with a second API of Google's."""
    folder = tmp_path_factory.mktemp("plugged")
    with site_in(folder / "site") as site:
        site.install_example()
        site.install("errands", errands="tests.support.errands:SERVICE")
        with Soundstage(home=folder / "home") as stage:
            yield stage
