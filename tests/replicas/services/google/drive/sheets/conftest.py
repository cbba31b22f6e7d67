import json

import pytest

from tests.replicas.services.google.drive.sheets.ledger import SEED, Book


@pytest.fixture(scope="session")
def ledger(stage, tmp_path_factory):
    """The name of the template."""
    path = tmp_path_factory.mktemp("sheets") / "acme_ledger.json"
    path.write_text(json.dumps(SEED))
    return stage.import_seed(path)


@pytest.fixture
def book(stage, ledger):
    with stage.environment(ledger) as env:
        yield Book(env)
        assert env.current_run.replay().divergence is None
