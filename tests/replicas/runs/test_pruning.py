import json
from datetime import timedelta

import pytest

from soundstage import NotFound, Soundstage
from tests.support.calls import BOX, download, post, upload
from tests.support.processes import cli

LARGE = b"only this run has these bytes " * 20_000


@pytest.fixture
def stage(tmp_path):
    with Soundstage(home=tmp_path) as embedded:
        yield embedded


def holds(home, data):
    return any(data in path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_an_old_run_goes_with_its_steps_and_content_but_not_in_a_dry_run(stage):
    with stage.environment("company/box") as env:
        upload(env, "large.bin", LARGE)
    assert stage.prune(timedelta(days=1)).runs == stage.prune(timedelta(0), keep=1).runs == []
    planned = json.loads(cli("prune", "--older-than", 0, "--dry-run", "--json", "--home", stage.home).stdout)
    assert (planned["runs"], planned["steps"], planned["files"]) == ([env.current_run.id], 1, 3)
    # The three are the request, the file in it, and the file's words for search.
    assert (holds(stage.home, LARGE), len(env.current_run.steps())) == (True, 1)
    assert vars(stage.prune(timedelta(0))) == planned
    assert not holds(stage.home, LARGE)
    with pytest.raises(NotFound):
        env.current_run.result()


def test_what_a_fork_or_a_template_needs_stays(stage):
    with stage.environment() as parent:
        in_template = upload(parent, "a.bin", b"in the template")
        parent.save_template("saved")
        in_fork = upload(parent, "b.bin", LARGE)
        post(parent, "before the fork")
        fork = parent.fork()
    pinning = stage.environment("saved")
    stage.environment("company").save_template("saved", replace=True)  # now only an environment knows the old seeds
    assert stage.prune(timedelta(0)).runs == [parent.current_run.id]
    with Soundstage(home=stage.home) as restarted:
        assert download(restarted.find_environment(fork.id), in_fork) == LARGE
        assert restarted.find_run(fork.current_run.id).replay().divergence is None
        assert download(restarted.find_environment(pinning.id), in_template) == b"in the template"
        bundled = restarted.environment("company/box")
        assert download(bundled, "330238622083").startswith(b"# Express Pay")
        assert bundled.request("GET", f"{BOX}/search?query=rollback&content_types=file_content").json()["entries"]


def test_a_bad_age_is_refused():
    done = cli("prune", "--older-than", "soon")
    assert (done.returncode, "--older-than: 'soon' is no duration" in done.stderr) == (2, True)
