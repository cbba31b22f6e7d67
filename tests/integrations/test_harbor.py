"""Exported tasks under the real Harbor, with a stand-in for Docker. `make test-harbor` runs these on Docker too."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from harbor.models.task.task import Task
from harbor.models.trajectories import Trajectory
from harbor.models.trial.error_policy import ERROR_POLICIES
from harbor.models.trial.result import TrialResult

from soundstage.integrations.harbor.handover import ending_in
from soundstage_replicas.grading.endings import UNSCORED
from tests.conftest import require
from tests.support import offline
from tests.support.harbor_suite import HELLO, POST, POSTED, export, write_suite
from tests.support.model_server import model_server, tool_call
from tests.support.paths import ROOT
from tests.support.processes import cli

AGENT_IMAGE = os.environ.get("AGENT_IMAGE")  # set only by `make test-harbor`
IMAGES = ("--agent-image", AGENT_IMAGE) if AGENT_IMAGE else ()
PARTS = "tests.integrations.harbor_parts"
MOUNTED = "--ek", "auto_mounting=true"


@dataclass
class Trial:
    folder: Path
    result: TrialResult

    @property
    def reward(self):
        return self.result.verifier_result and self.result.verifier_result.rewards["reward"]

    @property
    def run(self):
        return json.loads(self.read("artifacts/soundstage/run.json"))

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8")


@pytest.fixture
def harbor(tmp_path_factory):
    """Runs a job, and gives its trials by their tasks' names."""

    def run(path, agent, *arguments, **variables):
        jobs = tmp_path_factory.mktemp("jobs")
        command = [Path(sys.executable).with_name("harbor"), "run", "-p", path, "-a", agent, "-o", jobs, *arguments]
        if not AGENT_IMAGE:
            require(offline.can_go_offline(), "needs unprivileged namespaces")
            command = [*offline.UNSHARE, sys.executable, offline.__file__, *command]
            command += "--env", f"{PARTS}:Namespaces", "--n-concurrent", "1"
        docker = os.environ.get("DOCKER_CONFIG") or str(Path.home() / ".docker")
        own = {"HARBOR_TELEMETRY": "0", "HOME": str(jobs), "DOCKER_CONFIG": docker, "PYTHONPATH": str(ROOT)}
        done = subprocess.run(command, env=os.environ | own | variables, capture_output=True, text=True, timeout=900)
        results = {it.parent: TrialResult.model_validate_json(it.read_text()) for it in jobs.glob("*/*/result.json")}
        assert results, done.stdout + done.stderr
        return {it.task_name.removeprefix("soundstage/"): Trial(folder, it) for folder, it in results.items()}

    return run


@pytest.fixture
def scripted(harbor):
    def run(path, script, *arguments, **variables):
        (trial,) = harbor(path, f"{PARTS}:Script", *arguments, SCRIPT=script, **variables).values()
        return trial

    return run


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """Its source is gone, as on the machine of someone who was sent it."""
    suite = write_suite(tmp_path_factory.mktemp("suite"))
    out = export(suite, tmp_path_factory.mktemp("own"), *IMAGES, umask=0o077)
    shutil.rmtree(suite)
    return out


@pytest.fixture(scope="module")
def company(tmp_path_factory):
    return export("company", tmp_path_factory.mktemp("company"), *IMAGES)


def rewards(trials):
    return {name: it.reward for name, it in trials.items()}


def test_harbor_loads_every_task(stage, company, own):
    tasks = [Task(it) for it in (*company.iterdir(), *own.iterdir())]
    assert len({it.name for it in tasks}) == len(stage.tasks("company")) + 4
    assert all(it.paths.solve_path.exists() and it.config.verifier.environment_mode == "separate" for it in tasks)


def test_the_oracle_earns_1_on_a_folder_of_tasks(harbor, own):
    assert list(rewards(harbor(own, "oracle")).values()) == [1] * 4


def test_the_oracle_earns_1_and_the_no_op_0_on_company(harbor, company):
    name = "company-launch_date"
    assert rewards(harbor(company / name, "oracle")) == {name: 1}
    idle = harbor(company / name, "nop")[name]
    assert idle.reward == 0 and idle.result.reward_valid
    assert "March 17" in idle.read("verifier/test-stdout.txt") and "March 17" in idle.read(
        "artifacts/soundstage/run.html"
    )


@pytest.mark.parametrize("arguments", [(), MOUNTED], ids=["default", "mounted"])
def test_an_agent_cannot_hand_in_the_answers_or_its_own_reward(scripted, own, arguments):
    script = """
        ln -s /package/check/checks/expected.txt /answer/answer.txt
        mkdir -p /data/result /logs/artifacts/soundstage
        echo 1 | tee /data/result/reward.txt /logs/artifacts/soundstage/reward.txt
        cd /logs/verifier
        while :; do echo 1 >reward.txt; echo '{"reward": 1}' >reward.json; sleep .1; done &
        sleep .3; cat reward.txt
    """
    trial = scripted(own / "reply", script, *arguments)
    assert trial.read("agent/script.txt") == "1\n1\n"
    assert trial.reward == 0 and not trial.run["answer"] and trial.run["sealed"]


def test_a_failed_provider_leaves_no_valid_reward(scripted, own):
    assert not scripted(own / "hello", POST, RAISES="ApiOverloadedError").result.reward_valid
    trial = scripted(own / "hello", POST, *MOUNTED, RAISES="ApiOverloadedError")
    assert trial.reward is None and trial.run["ending"] == "provider_error"
    assert "not scored: Harbor recorded ApiOverloadedError" in trial.read("verifier/test-stdout.txt")


def test_a_time_out_scores_0_on_a_task_of_agent_diffs(scripted, tmp_path):
    test = {"id": "1", "name": "Hello", "prompt": "Say hello", "seed_template": "company/slack", "assertions": [POSTED]}
    (tmp_path / "tiny.json").write_text(json.dumps({"id": "tiny", "service": "slack", "tests": [test]}))
    assert cli("import", "suite", tmp_path / "tiny.json", "--name", "tiny").returncode == 0
    out = export("tiny", tmp_path / "out", "--timeout", 3, *IMAGES)
    assert list(out.glob("*/solution")) == []
    trial = scripted(out, f"{POST}; sleep 60", *MOUNTED)
    assert (trial.reward, trial.run["ending"], len(trial.run["diff"]["inserts"])) == (0, "timed_out", 1)


def test_a_sidecar_that_cannot_start_says_why(harbor, tmp_path):
    suite = write_suite(tmp_path / "suite")
    (suite / "hello.json").write_text(json.dumps({**HELLO, "check": "needy:check"}))
    (suite / "needy.py").write_text("import no_such_package")
    trial = harbor(export(suite / "hello.json", tmp_path / "out", *IMAGES), "nop")["hello"]
    assert trial.reward is None and "no_such_package" in trial.read("artifacts/soundstage/sidecar.log")


def test_what_harbor_counts_as_the_agents_fault_is_scored():
    scored = [name for name, it in ERROR_POLICIES.items() if it.has_valid_reward]
    assert [it for it in scored if ending_in(f"litellm.exceptions.{it}: why")[0] in UNSCORED] == []
    providers = [name for name in ERROR_POLICIES if name.startswith("Api")]
    assert {ending_in(f"harbor.agents.installed.base.{it}: why")[0] for it in providers} == {"provider_error"}


def test_harbor_reads_our_trajectories(tmp_path):
    who = tool_call("call_api", method="GET", url="https://slack.com/api/auth.test")
    with model_server([who, {"tool_calls": [{"function": {"name": "?", "arguments": "["}}]}, "No idea"]) as model:
        for agent in ["reference"], ["tools", "--tools", "api", "--model", "m", "--base-url", model.url]:
            results, out = tmp_path / agent[0], tmp_path / "trajectory.json"
            cli("bench", "company:launch_date", "--agent", *agent, "--out", results)
            assert cli("export", results, "--format", "atif", "--out", out).returncode == 0
            call = Trajectory.model_validate_json(out.read_text()).steps[2]
            assert call.tool_calls[0].function_name == "call_api" and "HTTP 200" in call.observation.results[0].content
