import pytest

from soundstage import Soundstage


@pytest.fixture(params=["embedded", "shared"])
def any_stage(request, tmp_path):
    if request.param == "embedded":
        yield request.getfixturevalue("stage")
    else:
        with Soundstage(request.getfixturevalue("server").url, home=tmp_path / "client") as joined:
            yield joined
