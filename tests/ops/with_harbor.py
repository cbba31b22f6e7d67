"""What only Docker can show of an export. Only `make test-harbor` collects this file."""

import shutil
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.integrations import test_harbor
from tests.integrations.test_harbor import IMAGES, rewards
from tests.support.harbor_suite import POST, export, write_suite
from tests.support.processes import cli

harbor, scripted, own, company = test_harbor.harbor, test_harbor.scripted, test_harbor.own, test_harbor.company

CURL = "curl -sS --max-time 5"


@pytest.fixture
def site(tmp_path):
    """The port of a server of ours, at the address that containers know as host.docker.internal."""
    template = "{{(index .IPAM.Config 0).Subnet}}"
    subnet = subprocess.check_output(["docker", "network", "inspect", "bridge", "-f", template], text=True)
    (tmp_path / "site").mkdir()
    (tmp_path / "site/page").write_text("An allowed page\n")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with ThreadingHTTPServer((subnet.rpartition(".")[0] + ".1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_address
        server.shutdown()


def test_the_oracle_earns_1_and_the_no_op_0_on_each_kind(harbor, company, own, tmp_path):
    tasks = export("office:access_requests-001", tmp_path / "tasks", "--seed", 5, *IMAGES)
    for folder in company / "company-wrap_up_new_incident", company / "company-ask_priya_for_a_time", own / "reply":
        shutil.copytree(folder, tasks / folder.name)
    assert list(rewards(harbor(tasks, "oracle")).values()) == [1] * 4
    assert list(rewards(harbor(tasks, "nop")).values()) == [0] * 4


def test_the_oracle_earns_1_on_an_imported_suite(harbor, tmp_path):
    assert cli("import", "suite", write_suite(tmp_path / "mine")).returncode == 0
    assert rewards(harbor(export("mine:reply", tmp_path / "out", *IMAGES), "oracle")) == {"mine-reply": 1}


def test_the_agent_finds_no_answer_and_no_control_api(scripted, own):
    script = f"""
        echo Files:
        grep -rlsE 'Sword[f]ish on|diff_[t]ype|gives it [a]way|channel_[m]embers' / \
            --exclude-dir=proc --exclude-dir=sys --exclude-dir=dev --exclude-dir=usr
        ls -d /package /data /trial /tests /solution 2>/dev/null
        grep -rls 'PRIVATE KEY' /soundstage
        env | grep -E 'SOUNDSTAGE_.*KEY|Sword[f]ish'
        touch /soundstage/file 2>/dev/null && echo Writable
        echo Ports:
        python3 -c '
import socket
print([port for port in range(1, 65536) if socket.socket().connect_ex(("soundstage", port)) == 0])'
        {CURL} http://soundstage:8000/api/platform/runs
    """
    trial = scripted(own / "reply", script, SOUNDSTAGE_JUDGE_API_KEY="dummy")
    assert trial.read("agent/script.txt").startswith("Files:\nPorts:\n[443, 8080]\n")
    assert "soundstage:8000 is not allowed" in trial.read("agent/script.txt") and trial.reward == 0


def test_any_shell_and_a_client_that_ignores_proxies_reach_the_replica(scripted, own):
    script = f"""
        date -u +%F
        env -u BASH_ENV sh -lc '{CURL} https://slack.com/api/auth.test' | grep -c ana
        {POST} --noproxy '*' >/dev/null
        umask 777; echo Done >/answer/answer.txt; chmod 0 /answer
    """
    trial = scripted(own / "hello", script)
    assert trial.read("agent/script.txt") == "2026-03-02\n1\n"
    assert (trial.reward, trial.run["answer"].strip()) == (1, "Done")


def test_only_an_allowed_host_is_open_and_only_through_the_sidecar(scripted, site, tmp_path):
    address, port = site
    out = export("company:launch_date", tmp_path / "out", "--allow", f"host.docker.internal:{port}", *IMAGES)
    script = f"""
        {CURL} http://host.docker.internal:{port}/page http://host.docker.internal:{port}/page
        {CURL} --proxytunnel http://host.docker.internal:{port}/page
        {CURL} http://{address}:{port}/page
        {CURL} --noproxy '*' http://{address}:{port}/page
    """
    lines = scripted(out, script).read("agent/script.txt").splitlines()
    assert lines[:3] == ["An allowed page"] * 3
    assert "is not allowed" in lines[3] and lines[4].startswith("curl: (7)")


def test_an_agent_that_ends_its_own_container_is_scored(scripted, own):
    trial = scripted(own / "hello", "kill 1; sleep 5")
    assert trial.reward == 0 and trial.result.reward_valid


def test_a_judge_that_fails_leaves_no_reward(scripted, company, site):
    judge = {
        "SOUNDSTAGE_JUDGE_MODEL": "judge",
        "SOUNDSTAGE_JUDGE_BASE_URL": f"http://host.docker.internal:{site[1]}/v1",
    }
    trial = scripted(company / "company-launch_date", "echo March 17 >/answer/answer.txt", **judge)
    assert trial.reward is None and not trial.result.reward_valid
    assert "judge" in trial.read("verifier/test-stdout.txt")
