import tracemalloc

import pytest

from soundstage import BadInput, SoundstageError
from soundstage.executors import BashExecutor, Execution, PythonExecutor
from tests.conftest import require
from tests.support.offline import can_seal


@pytest.fixture
def env(stage):
    with stage.environment("company/slack", spec={"answer": {"contains": "42"}}) as env:
        yield env


@pytest.fixture(params=[True, False], ids=["sealed", "unsealed"])
def bash(request, env):
    require(not request.param or can_seal(), "needs unprivileged namespaces")
    with BashExecutor(env, sealed=request.param, max_output=10_000) as executor:
        yield executor


def test_a_failure_tells_the_model_why(bash):
    result = bash.execute("echo out; echo err >&2; exit 3")
    assert result == Execution("out\n", "err\n", 3)
    assert result.text == str(result) == "out\n[stderr]\nerr\n[exit code 3]"
    assert bash.execute("echo chatter >&2").text == "[no output]"


def test_code_of_any_size_and_content(bash):
    text = "é '$(x)' \"\\ " * 50_000
    result = bash.execute(f"cat\ncat > big <<'END'\n{text}\nEND\n# \0 \ud800\nprintf 'last \\xff'")
    assert result.stdout == "last \ufffd"
    assert (bash.workspace / "big").read_text(encoding="utf-8") == text + "\n"


def test_endless_output_is_bounded_in_memory(bash):
    tracemalloc.start()
    result = bash.execute("echo first; yes | head -c 30000000; echo last")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.truncated and peak < 10_000_000
    assert result.stdout.startswith("first\n") and result.stdout.endswith("last\n")
    assert "\n[29990011 bytes left out]\n" in result.stdout
    endless = bash.execute("yes >&2", timeout=0.3)
    assert (endless.timed_out, endless.exit_code) == (True, 124)
    assert endless.text.endswith("[killed: out of time]") and len(endless.stderr) < 10_100


def test_our_variables_stay_out(bash, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-very-secret")
    seen = bash.execute("env").stdout
    assert "sk-very-secret" not in seen and "SLACK_TOKEN=" in seen


def test_output_is_not_the_answer(bash, env):
    assert bash.execute("echo 42").stdout == "42\n"
    assert not env.grade().passed
    assert env.grade(answer="42").passed


def test_python_reaches_the_replica_and_shares_a_workspace(env, tmp_path):
    require(can_seal(), "needs unprivileged namespaces")
    with PythonExecutor(env, workspace=tmp_path / "new", sealed=True, variables={"GIVEN": "yes"}) as python:
        call = "urllib.request.urlopen('https://slack.com/api/auth.test').read()"
        assert python.execute(f"import urllib.request\nopen('me', 'wb').write({call})").exit_code == 0
        result = python.execute("import json, os\nprint(json.load(open('me'))['ok'], os.environ['GIVEN'])\n1 / 0")
    assert result.stdout == "True yes\n" and "ZeroDivisionError" in result.text
    assert [step.operation for step in env.steps()] == ["auth.test"]
    assert (tmp_path / "new/me").exists()


def test_closing_removes_its_own_workspace(env):
    with BashExecutor(env) as bash:
        bash.execute('rmdir "$PWD"')
        assert bash.execute("touch a; ls").stdout == "a\n"
    assert not bash.workspace.exists()
    with pytest.raises(SoundstageError, match="closed"):
        bash.execute("true")
    with pytest.raises(BadInput, match="more than 0"):
        BashExecutor(env, max_output=0)


def test_one_executor_cannot_see_anothers_workspace(stage):
    require(can_seal(), "needs unprivileged namespaces")
    with stage.environment("company/slack") as env, BashExecutor(env) as first, BashExecutor(env) as second:
        assert first.execute("echo mine > answer && cat answer").stdout == "mine\n"
        assert second.execute(f"cat {first.workspace}/answer; ls ..").stdout == f"{second.workspace.name}\n"
