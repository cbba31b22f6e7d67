"""What the tests of the frameworks share: a small suite, a model that plays it, and the samples of their page."""

import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from soundstage import BashExecutor, PythonExecutor
from tests.conftest import require
from tests.support.as_reader import run_as_reader
from tests.support.model_server import model_server, refusal, tool_call
from tests.support.offline import can_seal
from tests.support.paths import ROOT

POST = "curl -s https://slack.com/api/chat.postMessage -d channel=C0INCIDENT1 -d text=hello"
PYTHON_POST = (
    "import httpx\n"
    "print(httpx.post('https://slack.com/api/chat.postMessage', data={'channel': 'C0INCIDENT1', 'text': 'hello'}).text)"
)
TITLE = "Mind the trap"
GAP = "curl -s -X POST https://slack.com/api/calls.add"


def write_suite(folder, *names):
    """Each task wants one message and an answer. Its name tells `play` how to behave."""
    require(can_seal(), "needs unprivileged namespaces")
    folder.mkdir()
    posted = {"diff_type": "added", "entity": "messages", "where": {"message_text": "hello"}, "expected_count": 1}
    for name in names:
        task = {
            "title": TITLE,
            "prompt": name + " ${word}",
            "vars": {"word": ["apple", "pear"]},
            "templates": ["company/slack"],
            "assertions": [posted],
            "answer": "${word}",
            "metadata": {"split": "test" if name == "good" else "train"},
        }
        (folder / f"{name}.json").write_text(json.dumps(task))
    return str(folder)


def play(body):
    name, word = next(it["content"] for it in body["messages"] if it["role"] == "user").split()
    turn = len(tool_outputs(body))
    if turn == 0:
        return tool_call("execute_bash", code=f"{GAP if name == 'gap' else 'true'}; {POST}; echo; pwd")
    if name == "endless":
        return tool_call("execute_bash", code="true")
    if name == "broken":
        return refusal(400, "The provider refused")
    if name == "full":
        return refusal(400, "This model's maximum context length is 10 tokens", "context_length_exceeded")
    return "wrong" if name == "half" else word


def tool_outputs(body):
    return [it["content"] for it in body["messages"] if it["role"] == "tool"]


def workspaces(model):
    """Those that `play` printed."""
    return {Path(outputs[0].splitlines()[-1]) for it in model.requests if (outputs := tool_outputs(it.body))}


@contextmanager
def openai_model(script, monkeypatch):
    with model_server(script) as model:
        for name, value in {"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": "secret", "OPENAI_MODEL": "m"}.items():
            monkeypatch.setenv(name, value)
        yield model


@contextmanager
def strict_judge(monkeypatch):
    """The default judge, which says no to everything."""
    with model_server(["no"]) as judge:
        monkeypatch.setenv("SOUNDSTAGE_JUDGE_MODEL", "strict")
        monkeypatch.setenv("SOUNDSTAGE_JUDGE_BASE_URL", judge.url)
        yield


def run_sample(heading, folder, monkeypatch, last="March 17"):
    """Runs the sample under a heading of docs/integrations.md, with a model that calls Slack once. Gives its output."""
    page = (ROOT / "docs/integrations.md").read_text()
    language, code = re.search(rf"### {heading}\n.*?```(\w+)\n(.*?)```", page, re.DOTALL).groups()
    script = [tool_call("execute_bash", code="curl -s https://slack.com/api/auth.test"), last]
    with openai_model(script, monkeypatch) as model:
        command = [sys.executable if language == "python" else "bash", "-c", code]
        path = os.pathsep.join((str(Path(sys.executable).parent), os.environ["PATH"]))
        env = {**os.environ, "PATH": path}
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    first, second = (it.body for it in model.requests)
    assert "https://slack.com/api" in json.dumps(first["tools"]) and "2026-03-02" in json.dumps(first["messages"])
    assert "team_id" in json.dumps(second["messages"])
    return done.stdout


def trainer_samples(heading):
    """The language and the code of each sample under a heading of docs/trainers.md."""
    section = (ROOT / "docs/trainers.md").read_text().partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    return re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL)


def run_trainer_sample(heading, folder):
    """Its shell sample starts a server, which the one in Python may use. Gives what that printed."""
    samples = dict(trainer_samples(heading))
    (folder / "sample.py").write_text(samples["python"])
    wait = "until curl -so /dev/null 127.0.0.1:8001/health; do sleep 0.2; done"
    start = f"{samples['sh'].strip()} >/dev/null &\ntrap 'kill $!' EXIT; {wait}" if "sh" in samples else ""
    return run_as_reader(["sh", "-ec", f"{start}\npython sample.py"], folder, folder / "home")


EXECUTORS = [BashExecutor, PythonExecutor]
_SCRIPTS = {BashExecutor: ("execute_bash", "exit 3", POST), PythonExecutor: ("execute_python", "exit(3)", PYTHON_POST)}


def reward_of(agent, kind, stage, folder, monkeypatch, last="apple"):
    """`agent(executor, prompt)` gives its answer. Its model fails one call, and then does the task."""
    (task,) = stage.tasks(write_suite(folder / "suite", "good"))
    tool, failing, posting = _SCRIPTS[kind]
    script = [tool_call(tool, code=failing), tool_call(tool, code=posting), last]
    with openai_model(script, monkeypatch) as model, stage.environment(task=task) as env, kind(env) as executor:
        verdict = env.grade(answer=agent(executor, env.prompt))
    assert "[exit code 3]" in str(model.requests[1].body["messages"][-1])
    return verdict.reward
