import json
from contextlib import closing, contextmanager

import pytest

from tests.replicas.services.google.drive.file_room import SEED, Drive


@pytest.fixture(scope="session")
def file_room(stage, tmp_path_factory):
    """Opens the firm's files, or another template's, as its user."""
    folder = tmp_path_factory.mktemp("drive")
    (folder / "acme_drive.json").write_text(json.dumps(SEED))
    name = stage.import_seed(folder / "acme_drive.json")

    @contextmanager
    def open_with(template=name, **options):
        with stage.environment(template, **options) as env:
            (folder / "ca.pem").write_text(env.ca_certificate)
            with closing(Drive(env, str(folder / "ca.pem"))) as opened:
                yield opened

    return open_with


@pytest.fixture
def drive(file_room):
    with file_room() as opened:
        yield opened
        assert opened.env.current_run.replay().divergence is None
