import json
from contextlib import closing, contextmanager

import pytest

from tests.replicas.services.google.calendar.office import SEED, Google


@pytest.fixture(scope="session")
def office(stage, tmp_path_factory):
    """Opens the office as one of its people."""
    folder = tmp_path_factory.mktemp("calendar")
    (folder / "acme_calendar.json").write_text(json.dumps(SEED))
    name = stage.import_seed(folder / "acme_calendar.json")

    @contextmanager
    def open_as(user="ana", **options):
        with stage.environment(name, user=user, **options) as env:
            (folder / "ca.pem").write_text(env.ca_certificate)
            with closing(Google(env, str(folder / "ca.pem"))) as google:
                yield google

    return open_as


@pytest.fixture
def google(office):
    with office() as opened:
        yield opened
