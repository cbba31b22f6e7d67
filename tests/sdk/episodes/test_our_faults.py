"""What is not the agent's fault is never scored as its failure, and nothing that it can bring about excuses it."""

import errno
import sys
import tempfile
from datetime import timedelta

import pytest

from soundstage import BadInput, BashExecutor, Soundstage, StorageFailed, Unscored
from soundstage.client import commands
from soundstage_proxy.control import verdicts
from soundstage_replicas.runtime import environments
from soundstage_replicas.store import records
from soundstage_replicas.store.disk import Disk
from tests.support import endings
from tests.support.calls import BOX, download, post, upload
from tests.support.processes import free_port, serving

SAID = {"assertions": [{"diff_type": "added", "entity": "messages"}]}


@pytest.fixture
def later(monkeypatch):
    """Moves the server's idea of the real time on."""
    real, ahead = records.wall_time, [timedelta(0)]
    for module in records, environments, sys.modules["soundstage_proxy.control.runs"]:
        monkeypatch.setattr(module, "wall_time", lambda: real() + ahead[0])
    return lambda **span: ahead.__setitem__(0, ahead[0] + timedelta(**span))


@pytest.fixture
def disk(monkeypatch):
    write, state = Disk.write, {"is_full": False}

    async def write_unless_full(self, *arguments, **options):
        if state["is_full"]:
            raise StorageFailed("cannot write to the journal: database or disk is full")
        return await write(self, *arguments, **options)

    monkeypatch.setattr(Disk, "write", write_unless_full)
    return state


def test_use_renews_the_default_lifetime_but_not_a_chosen_one(stage, later):
    with (
        stage.environment("company/slack", spec=SAID) as busy,
        stage.environment("company/slack", ttl_seconds=86400) as fixed,
    ):
        for _ in range(2):
            later(hours=13)
            assert post(busy, "hello")["ok"]
        assert busy.grade().passed
        assert [it.environment_id for it in stage.environments() if it.environment_id in (busy.id, fixed.id)] == [
            busy.id
        ]


def test_an_expiry_unscores_only_a_run_that_it_cut_short(stage, later):
    cut, done = (stage.environment("company/slack", spec=SAID, ttl_seconds=60) for _ in range(2))
    post(done, "hello")
    later(minutes=2)
    with BashExecutor(cut) as bash:
        assert bash.execute(endings.POST).exit_code
    with pytest.raises(Unscored, match="expired"):
        cut.grade()
    assert done.grade().passed


def test_a_full_disk_unscores_its_run_and_not_the_next(stage, disk):
    with stage.environment("company/slack", spec=SAID) as env:
        disk["is_full"] = True
        with pytest.raises(StorageFailed):
            post(env, "hello")
        disk["is_full"] = False
        with pytest.raises(Unscored, match="disk is full"):
            env.grade()
        first = env.current_run
        env.start_run(SAID)
        post(env, "hello")
        assert env.grade().passed
    with Soundstage() as restarted:
        assert restarted.find_run(first.id).result().status == "unscored"


def test_so_does_one_that_kept_a_command_from_starting_even_if_the_error_is_swallowed(stage, monkeypatch):
    def no_room(**options):
        raise OSError(errno.ENOSPC, "No space left on device")

    with stage.environment("company/slack", spec=SAID) as env, BashExecutor(env) as bash:
        with monkeypatch.context() as full, pytest.raises(StorageFailed):
            full.setattr(tempfile, "TemporaryFile", no_room)
            bash.execute(endings.POST)
        with pytest.raises(Unscored, match="No space"):
            env.grade()


def test_an_agent_that_fills_the_disk_is_not_excused(stage, disk, tmp_path, monkeypatch):
    monkeypatch.setattr(verdicts, "GREEDY_BYTES", 1_000_000)
    monkeypatch.setattr(commands, "NEARLY_FULL_BYTES", 10**18)
    with stage.episode(endings.write_task(tmp_path)) as episode:
        episode.step("execute_bash", {"code": "head -c 2000000 /dev/urandom > large"})
        disk["is_full"] = True
        episode.step("execute_bash", {"code": endings.POST})
        disk["is_full"] = False
        result = episode.finish()
    assert (result.ending, result.error, result.reward) == ("crashed", "it filled the disk", 0)


def test_a_damaged_file_unscores_a_grade_and_storing_it_again_mends_it(tmp_path):
    spec = {"assertions": [{"diff_type": "added", "entity": "box_files"}]}
    with Soundstage(home=tmp_path) as stage, stage.environment("company/box", spec=spec) as env:
        file_id = upload(env, "a.bin", b"the bytes of a file")
        (path,) = (it for it in tmp_path.glob("contents/*/*") if it.read_bytes() == b"the bytes of a file")
        path.write_bytes(b"other bytes")
        with pytest.raises(StorageFailed, match="damaged"):
            download(env, file_id)
        with pytest.raises(Unscored, match="damaged"):
            env.grade()
        upload(env, "b.bin", b"the bytes of a file")
        assert download(env, file_id) == b"the bytes of a file"


@pytest.mark.slow
def test_a_restart_unscores_the_episode_under_way_and_the_next_goes_on(tmp_path):
    task, ports = endings.write_task(tmp_path), ("--port", free_port(), "--proxy-port", free_port())
    with serving(tmp_path / "home", *ports) as server:
        stage = Soundstage(server.url)
        episode, finished = stage.episode(task), stage.environment(task=task)
        post(finished, "hello")
    server.process.wait()
    episode.step("execute_bash", {"code": endings.POST})
    with serving(tmp_path / "home", *ports), stage:
        assert (episode.finish().scored, stage.find_run(episode.env.current_run.id).summary().status) == (
            False,
            "unscored",
        )
        assert finished.grade().passed
        assert stage.rollouts(task, lambda env: post(env, "hello"), 1)[0].reward == 1


@pytest.mark.parametrize("is_remote", [False, True])
def test_a_service_that_the_environment_lacks_gives_an_error_reply(stage, server, is_remote):
    with Soundstage(server.url) as remote, (remote if is_remote else stage).environment("company/slack") as env:
        replies = [env.request("GET", url) for url in (f"{BOX}/users/me", "https://other.invalid/")]
    assert [it.status_code for it in replies] == [403, 403] and "no box template" in replies[0].text


def test_googles_token_host_can_be_allowed_where_no_replica_needs_it(stage):
    allow = ["oauth2.googleapis.com"]
    egress, wait = stage._embedded.platform.egress, stage._embedded.wait
    with stage.environment("company/slack") as env:
        assert env.run(["true"], allow=allow).returncode == 0
        with egress.granting(env.id, ["*.googleapis.com"]):
            assert [wait(egress.permits(env.id, it, 443)) for it in (*allow, "www.googleapis.com")] == [True, False]
    with stage.environment("company/calendar") as env, pytest.raises(BadInput, match="calendar replica"):
        env.run(["true"], allow=allow)
