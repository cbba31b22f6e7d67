import pytest

from tests.support.service_pages import page_path, render
from tests.support.services import SERVICES


@pytest.mark.parametrize("service", SERVICES.values(), ids=SERVICES)
def test_the_page_matches_the_replica(service):
    assert page_path(service).read_text(encoding="utf-8") == render(service), "run `make docs`"
