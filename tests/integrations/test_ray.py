"""Benches and rollouts on two real Ray nodes, which cannot see the driver's files. The last test kills one."""

import asyncio
import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import threading
import time

import pytest
import ray

from soundstage import AsyncSoundstage, BadInput, Judge, Soundstage, SoundstageError, Unreachable
from soundstage.bench.agents import Reference
from soundstage.bench.outcomes import read_results
from soundstage.bench.runner import Bench, run_bench
from soundstage.cluster import connection, task_bundle
from soundstage_seeds.families import office
from tests.conftest import require
from tests.support.carrying import write_suite
from tests.support.model_server import model_server
from tests.support.offline import can_seal
from tests.support.paths import ROOT
from tests.support.processes import SOUNDSTAGE, cli, started
from tests.support.ray_cluster import ADDRESS, VARIABLES, has_only_loopback, node, wait_until
from tests.support.samples import read_samples
from tests.support.shells import write

QUESTION = "company:launch_date"
POST = "https://slack.com/api/chat.postMessage"
SOLUTION = """#!/bin/sh -e
curl -sfL https://api.box.com/2.0/files/$(cat ids/file)/content
echo "Made in a run" | curl -sf -o /dev/null https://upload.box.com/api/2.0/files/content \\
  -F 'attributes={"name": "new.txt", "parent": {"id": "0"}}' -F 'file=@-;filename=new.txt'
"""


@pytest.fixture(scope="module", autouse=True)
def _offline():
    require(has_only_loopback() and can_seal(), "needs a network namespace, as `make test-integrations` gives it")
    # Ray's sockets need a short path.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as sockets, pytest.MonkeyPatch.context() as patch:
        for name, value in {**VARIABLES, "RAY_TMPDIR": sockets, "RAY_AUTH_TOKEN": secrets.token_hex()}.items():
            patch.setenv(name, value)
        yield


@pytest.fixture(scope="module")
def private(tmp_path_factory):
    return tmp_path_factory.mktemp("driver")


@pytest.fixture(scope="module")
def nodes(private, tmp_path_factory):
    root = tmp_path_factory.mktemp("nodes")
    with (
        node(root / "head", private, "--head", "--include-dashboard=false", "--node-ip-address=127.0.0.2") as head,
        node(root / "other", private, "--address", ADDRESS, "--node-ip-address=127.0.0.3") as other,
    ):
        yield head, other
        ray.shutdown()


@pytest.fixture(scope="module")
def driver(private, nodes):
    with Soundstage(home=private / "home") as stage:
        yield stage


def import_template(stage, folder, text):
    """Gives the id of the Box file that holds the text."""
    seed = stage.export_template("company/box")
    (folder / "note.txt").write_text(text)
    stored = seed["tables"]["box_file_contents"][0]
    stored["content"] = {"path": "note.txt"}
    (folder / "seed.json").write_text(json.dumps(seed))
    stage.import_seed(folder / "seed.json", name="acme", replace=True)
    return next(it["file_id"] for it in seed["tables"]["box_file_versions"] if it["id"] == stored["version_id"])


@pytest.fixture(scope="module")
def suite(driver, private):
    """A task that needs an imported template, its file, and a solution's folder."""
    folder = private / "suite"
    (folder / "ids").mkdir(parents=True)
    (folder / "ids/file").write_text(import_template(driver, private, "The word is heron"))
    (folder / "solve.sh").write_text(SOLUTION)
    (folder / "solve.sh").chmod(0o755)
    added = {"diff_type": "added", "entity": "box_files", "where": {"name": "new.txt"}}
    task = {"prompt": "Read and write", "templates": ["acme"], "assertions": [added], "answer": {"contains": "heron"}}
    (folder / "note.json").write_text(json.dumps({**task, "closed_world": False, "solution": "./solve.sh"}))
    driver.import_suite(folder, name="ours")
    return driver.tasks("ours")


def comparable(stage, folder):
    return {
        (it.task, it.trial): (
            it.model_dump(exclude={"run_id", "seconds"}),
            stage.find_run(it.run_id).diff(),
            [(step.operation, step.reply.status, step.statements) for step in stage.find_run(it.run_id).steps()],
        )
        for it in read_results(folder)[1]
    }


def contents_of(node):
    return {path.name: (path.stat().st_ino, path.read_bytes()) for path in node.home.glob("ray/contents/*/*")}


def test_a_wrong_address_is_refused(tmp_path, monkeypatch):
    done = cli("bench", QUESTION, "--agent", "noop", "--ray", "127.0.0.1:9", "--home", tmp_path)
    assert done.returncode == 2 and "no Ray cluster answers at 127.0.0.1:9" in done.stderr
    for address in "", "head", "head:port", "ray://127.0.0.1:10001":
        with pytest.raises(BadInput, match="HOST:PORT"):
            connection.join(address)
    monkeypatch.setattr(connection, "TRIAL_SECONDS", 2)
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(Unreachable, match="6379"):
        connection.join(f"127.0.0.1:{silent.getsockname()[1]}")


def test_a_bench_equals_a_local_one(driver, suite, private, nodes):
    bench = Bench("mixed", [*suite, driver.task("company:ask_priya_for_a_time")], Reference(), trials=2)
    run_bench(driver, bench, private / "far", ray=ADDRESS)
    far = read_results(private / "far")[1]
    assert len(far) == len(driver.runs()) == 4 and all(it.passed and it.sealed for it in far)
    assert all(contents_of(it) for it in nodes)
    assert b"Made in a run\n" in [path.read_bytes() for path in driver.home.glob("contents/*/*")]
    for outcome in far:
        run = driver.find_run(outcome.run_id)
        assert run.replay().divergence is None and run.grade().passed
        assert outcome.run_id[:8] in (private / "far" / outcome.page).read_text()
    ours = next(it for it in far if it.task == suite[0].name)
    assert (private / "far" / ours.page).with_suffix(".stdout.txt").read_text() == "The word is heron"
    shown = cli("show", ours.run_id, "--home", driver.home)
    assert shown.returncode == 0 and "new.txt" in shown.stdout
    run_bench(driver, bench, private / "near")
    assert comparable(driver, private / "far") == comparable(driver, private / "near")


def test_a_node_fetches_only_what_it_lacks(driver, suite, private, nodes):
    file_id = import_template(driver, private, "The word is egret")

    def read(env):
        return env.request(
            "GET", env.request("GET", f"https://api.box.com/2.0/files/{file_id}/content").headers["location"]
        ).text

    assert [it.answer for it in driver.rollouts(suite[0], read, 4, ray=ADDRESS)] == ["The word is egret"] * 4
    seeds = {path: path.stat().st_mtime_ns for it in nodes for path in it.home.glob("ray/contents/*/*")}
    seeds = {path: time for path, time in seeds.items() if b'"sha256"' in path.read_bytes()}
    driver.rollouts(suite[0], read, 4, ray=ADDRESS)
    assert seeds and seeds == {path: path.stat().st_mtime_ns for path in seeds}  # storing one again would touch it


def test_a_suite_carries_its_seeds_and_they_do_not_count_as_its_folder(driver, private, nodes, monkeypatch):
    folder = write_suite(private / "carrying", "ibis")
    driver.import_suite(folder)
    monkeypatch.setattr(task_bundle, "MAX_FOLDER_FILES", 1)
    tasks = [*driver.tasks(write_suite(private / "unstored", "stork")), *driver.tasks("carrying")]
    run_bench(driver, Bench("carrying", tasks, Reference()), private / "carried", ray=ADDRESS)
    outcomes = read_results(private / "carried")[1]
    assert [it.passed for it in outcomes] == [True] * 4
    assert all(driver.find_run(it.run_id).replay().divergence is None for it in outcomes)
    assert not [data for it in nodes for _, data in contents_of(it).values() if b"What is the channel" in data]


def test_only_the_driver_builds_office(driver, private, nodes, monkeypatch):
    monkeypatch.setattr(office, "write_office", lambda folder, progress: write_suite(folder, "crane").name)
    run_bench(driver, Bench("office", driver.tasks("office"), Reference()), private / "office", ray=ADDRESS)
    assert {it.task: it.passed for it in read_results(private / "office")[1]} == {"office:a": True, "office:b": True}
    assert not [path for it in nodes for path in it.home.rglob("suites")]


def test_rollouts_bring_back_forks_deliveries_and_crashes(driver):
    def agent(env):
        env.add_receiver("slack", "http://127.0.0.1:9/events")
        env.as_user("priya").call("slack", "chat.postMessage", channel="#incidents", text="Hi")
        env.request("POST", POST, json={"channel": "general", "text": "Hello"})
        env.settle(quiet=0.01)
        raise ValueError(env.fork().current_run.id)

    (rollout,) = driver.rollouts(QUESTION, agent, 1, ray=ADDRESS)
    run, fork = driver.find_run("last"), driver.find_run(rollout.error.split()[-1])
    assert run.id == rollout.run_id and run.deliveries()[0].outcome == "failed"
    assert [row["message_text"] for row in fork.diff().inserts] == ["Hello"]
    assert driver.environments() == []


def test_async_rollouts(driver):
    async def agent(env):
        return "March 17" if (await env.request("GET", "https://slack.com/api/auth.test")).json()["ok"] else None

    async def main():
        async with AsyncSoundstage(home=driver.home) as stage:
            return await stage.rollouts(QUESTION, agent, 3, ray="auto")

    assert [it.reward for it in asyncio.run(main())] == [1, 1, 1]


def test_the_seal_hides_a_driver_on_the_same_machine(nodes, tmp_path):
    with Soundstage(home=tmp_path / "home") as stage:
        look = ["sh", "-c", f"find {stage.home} {nodes[0].home} {nodes[1].home} -name journal.sqlite; echo Done"]
        (sealed,), (unsealed,) = (stage.rollouts(QUESTION, look, 1, ray=ADDRESS, sealed=it) for it in (True, False))
    assert str(stage.home) in unsealed.answer
    assert str(stage.home) not in sealed.answer and "Done" in sealed.answer


def test_a_node_gets_the_judge_and_the_check_and_its_agent_neither(driver, private, nodes):
    task = {"title": "Okapi77", "prompt": "Say done", "templates": ["company/slack"], "check": "checks:said"}
    code = "said = lambda run: run.answer == 'Done\\n'  # Okapi77"
    write(private / "checked", {"t.json": json.dumps(task), "checks.py": code})
    look = [
        "sh",
        "-c",
        f"env | grep -e JUDGE -e 'Okapi[7]'; grep -rs Okapi77 {nodes[0].home} {nodes[1].home}; echo Done",
    ]
    with model_server(["yes"]) as model:
        (rollout,) = driver.rollouts(private / "checked/t.json", look, 1, ray=ADDRESS, judge=Judge("wise", model.url))
    assert (rollout.answer, rollout.reward, rollout.verdict.judge) == ("Done\n", 1, "wise")
    assert driver.find_run(rollout.run_id).grade() == rollout.verdict


def test_faults_of_set_up_are_named(driver, suite, private, monkeypatch):
    with pytest.raises(BadInput, match=r"^cannot run no-such-program"):
        driver.rollouts(QUESTION, ["no-such-program"], 2, ray=ADDRESS)
    lock = threading.Lock()
    with pytest.raises(SoundstageError, match="would be lost"):
        driver.rollouts(QUESTION, lambda env: env.save_template("made"), 1, ray=ADDRESS)
    with pytest.raises(BadInput, match=r"cannot send the agent.*lock"):
        driver.rollouts(QUESTION, lambda env: lock.locked(), 1, ray=ADDRESS)
    monkeypatch.setattr(task_bundle, "MAX_FOLDER_FILES", 1)
    with pytest.raises(BadInput, match="over 1 files"):
        run_bench(driver, Bench("ours", suite, Reference()), private / "large", ray=ADDRESS)


def test_a_fault_stops_the_runs_under_way(driver, nodes, tmp_path):
    def agent(env):
        if os.environ["NODE"] == "other":
            env.run(["sh", "-c", f"touch {tmp_path}/started; exec sleep 100"], share=[f"{tmp_path}:rw"])
        while not (tmp_path / "started").exists():
            time.sleep(0.1)
        raise BadInput("no credit")

    with pytest.raises(BadInput, match="no credit"):
        driver.rollouts(QUESTION, agent, 2, ray=ADDRESS)
    wait_until(lambda: not nodes[1].runs("sleep"), seconds=20)


@pytest.mark.parametrize("sample", read_samples(ROOT / "docs/ray.md"), ids=str)
def test_the_samples(sample, nodes, tmp_path):
    text = sample.text.replace("bench company", "bench company --limit 1").replace("head:6379", ADDRESS)
    command = [sys.executable, "-c", text] if sample.language == "python" else ["sh", "-ec", text]
    variables = {**os.environ, "SOUNDSTAGE_HOME": str(tmp_path / "home")}
    done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    assert done.stdout == "1.0\n" * 8 if sample.language == "python" else "100" in done.stdout


def test_killing_a_node_loses_and_doubles_no_run(nodes, private, tmp_path):
    home, out, held = private / "second", private / "survived", tmp_path / "held"
    # The other node finishes one run, and is killed in its second, after a write. The head waits for that.
    script = f"""
        curl -s -o /dev/null {POST} -d channel=random -d text=Once
        if [ $NODE = head ]; then until [ -e {held} ]; do sleep 0.1; done
        elif ! mkdir {tmp_path}/first; then touch {held}; sleep 100; fi
        echo March 17 $NODE
    """
    bench = ["bench", QUESTION, "--agent", "command", "--trials", 8, "--ray", "auto", "--home", home, "--out", out]
    with started(
        [*SOUNDSTAGE, *bench, "--share", f"{tmp_path}:rw", "--json", "--", "sh", "-c", script], stdout=subprocess.PIPE
    ) as process:
        wait_until(lambda: held.exists() and (out / "results.jsonl").read_text().count("\n") >= 2)
        nodes[1].kill()
        assert json.loads(process.communicate(timeout=120)[0])["runs"] == 8
    lines = [json.loads(line) for line in (out / "results.jsonl").read_text().splitlines()]
    assert sorted(it["trial"] for it in lines) == list(range(8))
    assert {path.read_text().split()[-1] for path in out.glob("runs/*.stdout.txt")} == {"head", "other"}
    with Soundstage(home=home) as stage:
        assert sorted(it.run_id for it in stage.runs()) == sorted(it["run_id"] for it in lines)
        assert [len(stage.find_run(it["run_id"]).diff().inserts) for it in lines] == [1] * 8
