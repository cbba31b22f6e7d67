import json
import os
import subprocess
import sys
from importlib.metadata import version

from tests.support.paths import ROOT
from tests.support.processes import cli

EXPECT = ROOT / "examples/expect.yaml"


def test_the_demo_passes(run_agent):
    result = run_agent("--expect", EXPECT, "--", sys.executable, ROOT / "examples/agent.py")
    assert (result["passed"], result["reward"], result["collateral"]) == (True, 1, [])


def test_a_failed_verdict_exits_with_1_and_can_be_shown_again(tmp_path):
    done = cli("run", "--unsealed", "--home", tmp_path, "--expect", EXPECT, "--", "echo", "my answer")
    assert (done.returncode, done.stdout) == (1, "my answer\n")
    verdict = done.stderr.splitlines()[-1]
    assert verdict.startswith("Verdict: FAILED")
    (listed,) = json.loads(cli("runs", "--home", tmp_path, "--json").stdout)
    assert cli("show", listed["runId"][:8], "--home", tmp_path).stdout.startswith(verdict)
    assert "echo 'my answer'" in cli("runs", "--home", tmp_path).stdout


def test_a_failed_command_exits_with_1_and_its_code_is_in_the_result(tmp_path):
    assert cli("run", "--out", tmp_path / "out.json", "--expect", EXPECT, "sh", "-c", "exit 7").returncode == 1
    result = json.loads((tmp_path / "out.json").read_text())
    assert (result["exitCode"], result["passed"], result["diff"]["inserts"]) == (7, False, [])


def test_a_fault_of_set_up_exits_with_2():
    assert cli("run", "no-such-program").returncode == 2
    done = cli("run", "--out", EXPECT / "out.json", "--", "echo", "started")
    assert (done.returncode, done.stdout, "cannot write" in done.stderr) == (2, "", True)


def test_a_bad_spec_is_refused_before_the_agent_starts(tmp_path):
    spec = tmp_path / "spec.yaml"
    spec.write_text("assertions: [{diff_type: added, entity: mesages}]")
    done = cli("run", "--expect", spec, "--", "echo", "started")
    assert (done.returncode, done.stdout) == (2, "")
    assert (
        done.stderr
        == f"error: {spec}: line 1: assertions[0]: entity: unknown table 'mesages'; the nearest is 'messages'\n"
    )


def test_an_unknown_step_is_refused(stage):
    with stage.environment() as env:
        env.request("GET", "https://slack.com/api/auth.test")
    done = cli("show", env.current_run.id, "--step", 2)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == f"error: run {env.current_run.id} has no step 2; its steps are 1 to 1\n"


def test_the_command_starts_without_jinja():
    subprocess.run([sys.executable, "-c", "import sys, soundstage.cli; assert 'jinja2' not in sys.modules"], check=True)


def test_templates_and_schema_are_listed():
    assert "company/slack" in cli("templates").stdout
    assert json.loads(cli("schema", "messages", "--json").stdout)["slack.messages"]["blocks"] == "json"


def test_the_version_is_the_distributions():
    assert cli("--version").stdout == f"soundstage {version('soundstage')}\n"


def test_doctor_leaves_no_run(tmp_path):
    assert "server: embedded" in cli("doctor", "--home", tmp_path).stdout
    assert json.loads(cli("runs", "--json", "--home", tmp_path).stdout) == []


def test_a_terminal_that_lacks_a_character_gets_its_escape(tmp_path):
    (tmp_path / "task.json").write_text(json.dumps({"prompt": "Café", "templates": ["company"], "answer": "a"}))
    done = cli("task", "list", "--suite", tmp_path, env={**os.environ, "PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stdout.split()[-1]) == (0, r"Caf\xe9")
