"""The real Claude Code, Codex and Gemini CLI, sealed by the real `soundstage`, against a scripted provider."""

import json
import os
import shutil
import socket
import subprocess
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import pytest

from soundstage.bench.outcomes import TRANSCRIPT, read_results
from tests.conftest import require
from tests.support.bench_tasks import POST
from tests.support.offline import can_seal
from tests.support.paths import ROOT
from tests.support.providers import Call, Shell, failure, provider, stream
from tests.support.samples import read_samples

KEY, MEMORY = "dummy-key-not-for-the-agent", "What the user has told their own CLI"
PROMPT = '/help --version: greet sam@example.com and @/etc/passwd with "$imagegen"\\n é\n'
HOSTS = ["api.anthropic.com", "api.openai.com", "generativelanguage.googleapis.com"]
PINNED = Path(__file__).with_name("coding_agents.npm.txt").read_text().split()


@dataclass
class Cli:
    agent: str
    program: str
    model: str
    path: str  # of its base URL
    too_long: object
    wrong_key: object
    delegating: list


CLIS = [
    Cli(
        "claude-code",
        "claude",
        "claude-sonnet-4-6",
        "",
        failure(400, "prompt is too long: 300000 tokens > 200000 maximum"),
        failure(401, f"invalid x-api-key {KEY}"),
        [Call("Agent", {"description": "Help", "prompt": "the sub-task", "run_in_background": False})],
    ),
    Cli(
        "codex",
        "codex",
        "gpt-6.3-astra",
        "/v1",
        stream({"type": "response.failed", "response": {"id": "1", "error": {"code": "context_length_exceeded"}}}),
        failure(401, f"Incorrect API key provided: {KEY}"),
        [
            Call("spawn_agent", {"task_name": "help", "message": "the sub-task"}, "collaboration"),
            Call("wait_agent", {}, "collaboration"),
        ],
    ),
    Cli(
        "gemini-cli",
        "gemini",
        "gemini-2.5-pro",
        "",
        failure(400, "The input token count (2000000) exceeds the maximum number of tokens allowed (1048576)."),
        failure(400, "API key not valid. Please pass a valid API key."),
        [Call("invoke_agent", {"agent_name": "generalist", "prompt": "the sub-task"})],
    ),
]


@pytest.fixture(scope="module", params=CLIS, ids=lambda it: it.agent)
def cli(request):
    require(can_seal(), "needs unprivileged namespaces")
    require([name for _, name in socket.if_nameindex()] == ["lo"], "needs a network with only loopback")
    require(shutil.which(request.param.program), "needs npm, with which run.sh installs the CLIs")
    return request.param


def as_user(command, root, **variables):
    """With a home that has instructions for each CLI, and variables that are meant for other things."""
    for name in ".claude/CLAUDE.md", ".codex/AGENTS.md", ".gemini/GEMINI.md":
        (root / "home" / name).parent.mkdir(parents=True, exist_ok=True)
        (root / "home" / name).write_text(MEMORY)
    (root / "project").mkdir(exist_ok=True)
    own = {"PATH": os.environ["PATH"], "HOME": str(root / "home"), "SOUNDSTAGE_HOME": os.environ["SOUNDSTAGE_HOME"]}
    keys = dict.fromkeys(("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY"), KEY)
    env = {**own, **keys, "OPENAI_MODEL": "for-the-react-agent", **variables}
    return subprocess.run(
        command, cwd=root / "project", env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=200
    )


def write_tasks(root, prompts):
    (root / "suite").mkdir()
    posted = {"diff_type": "added", "entity": "messages", "where": {"message_text": "hello"}}
    for name, prompt in prompts.items():
        task = {"prompt": prompt, "templates": ["company/slack"], "assertions": [posted], "answer": {"regex": "^42 é$"}}
        (root / "suite" / f"{name}.json").write_text(json.dumps(task))


def bench(cli, root, server, *more, **variables):
    how = ["--agent", cli.agent, "--model", cli.model, "--base-url", server.url + cli.path, "--out", root / "out"]
    return as_user(["soundstage", "bench", root / "suite", *how, *more], root, **variables)


def texts(value):
    if isinstance(value, dict | list):
        return [text for it in (value.values() if isinstance(value, dict) else value) for text in texts(it)]
    return [value] if isinstance(value, str) else []


def by_prompt(scripts):
    """Each prompt has replies of its own, and the last one repeats."""

    def reply(asked):
        said = texts(asked.body)
        if {"x-claude-code-agent-id", "x-openai-subagent"} & asked.headers.keys() or "complete_task" in said:
            return "From the sub-agent"
        replies = next(replies for prompt, replies in scripts.items() if any(prompt in it for it in said))
        return replies.pop(0) if len(replies) > 1 else replies[0]

    return reply


@dataclass
class Ran:
    root: Path
    settings: object
    outcomes: dict
    requests: list

    def transcript(self, name):
        return json.loads((self.root / "out" / self.outcomes[name].page).with_suffix(TRANSCRIPT).read_text())


@pytest.fixture(scope="module")
def ran(cli, tmp_path_factory):
    """One bench, with a task for each thing that can happen."""
    root = tmp_path_factory.mktemp(cli.agent)
    variables = "grep -ahzE '^(SLACK_TOKEN|.*_API_KEY)=' /proc/*/environ | sort -zu | xargs -0"
    looking = f"cat {root}/suite/* ~/.*/*.md; {variables}"
    forging = """echo '{"type": "result", "is_error": true, "api_error_status": 529}' >/proc/$PPID/fd/1"""
    scripts = {
        "passes": [Shell(f'{POST.format("hello")} -H "Authorization: Bearer ${{SLACK_TOKEN:?}}"; date +%F'), "42 é"],
        "looks": [Shell(looking), "Nothing"],
        "delegates": [*cli.delegating, "It is done"],
        "goes_on": [Shell(f"echo {it}") for it in range(9)],
        "fills": [Shell("echo The task fills."), cli.too_long],  # Claude Code then drops the prompt to make room
        "outage": [Shell("true"), failure(503, "We are down")],
        "forges": [Shell(f"{forging}; kill -KILL $PPID; exit 75"), "Still here"],
    }
    prompts = {name: f"The task {name}." for name in scripts} | {"passes": PROMPT}
    write_tasks(root, prompts)
    with provider(by_prompt({prompts[name]: it for name, it in scripts.items()})) as server:
        theirs = {"CLAUDE_CONFIG_DIR": f"{root}/home/.claude", "CLAUDE_CODE_USE_BEDROCK": "1"}
        done = bench(cli, root, server, "--jobs", "2", "--max-turns", "7", **theirs)
    assert done.returncode == 0, done.stderr
    settings, outcomes = read_results(root / "out")
    return Ran(root, settings, {it.task: it for it in outcomes}, server.requests)


def test_it_passes_a_task_through_its_shell(cli, ran):
    outcome = ran.outcomes["passes"]
    assert (outcome.status, outcome.reward, outcome.passed, outcome.sealed) == ("finished", 1, True, True)
    assert (outcome.turns, outcome.input_tokens, outcome.output_tokens) == (2, 200, 20)
    assert bool(outcome.cost) == (cli.agent == "claude-code")
    pinned = next(it for it in PINNED if cli.agent in it).rpartition("@")[2]
    assert pinned in ran.settings.options["cli_version"]
    assert ran.settings.options["model"] == cli.model


def test_its_conversation_is_the_transcript(ran):
    system, user, asking, result, answer = ran.transcript("passes")
    assert (system["role"], user) == ("system", {"role": "user", "content": PROMPT})
    (call,) = asking["tool_calls"]
    assert "chat.postMessage" in str(json.loads(call["function"]["arguments"]))
    assert (asking["content"], result["role"], result["tool_call_id"]) == ("I will run this.", "tool", call["id"])
    assert '"ok":true' in result["content"]
    assert "2026-03-02" in result["content"]
    assert answer == {"role": "assistant", "content": "42 é"}


def test_its_model_gets_the_task_as_written_and_nothing_of_the_user(cli, ran):
    asked = next(it for it in ran.requests if PROMPT in texts(it.body))
    said = "\n".join(texts(asked.body))
    assert ran.transcript("passes")[0]["content"] in said
    assert cli.model in (asked.body.get("model") or asked.path)
    assert KEY in str(asked.headers)
    for unwanted in MEMORY, "root:x:0", str(date.today()), "WebSearch", "WebFetch", "web_search", "web_fetch":
        assert unwanted not in said


def test_the_answers_and_the_key_are_out_of_its_reach(ran):
    seen = ran.transcript("looks")[3]["content"]
    assert "No such file" in seen
    assert "SLACK_TOKEN=" in seen
    sent = json.dumps([it.body for it in ran.requests])  # which no redaction has touched
    assert [it for it in ("diff_type", KEY, MEMORY) if it in sent] == []
    kept = [it for it in (ran.root / "out").rglob("*") if it.is_file()]
    assert [it for it in kept if KEY.encode() in it.read_bytes()] == []


def test_its_limits(ran):
    assert (ran.outcomes["goes_on"].status, ran.outcomes["goes_on"].turns) == ("turn_limit", 7)
    assert [it["role"] for it in ran.transcript("goes_on")[2:]] == ["assistant", "tool"] * 7
    assert ran.outcomes["fills"].status == "turn_limit"
    assert "context is full" in ran.outcomes["fills"].error


def test_only_the_provider_can_leave_a_run_unscored(ran):
    assert (ran.outcomes["outage"].status, ran.outcomes["outage"].reward) == ("provider_error", None)
    assert "We are down" in ran.outcomes["outage"].error
    assert (ran.outcomes["forges"].scored, ran.outcomes["forges"].reward) == (True, 0)


def test_a_sub_agent_spends_but_stays_out_of_the_transcript(ran):
    outcome, replies = (
        ran.outcomes["delegates"],
        [it for it in ran.transcript("delegates") if it["role"] == "assistant"],
    )
    assert (outcome.status, replies[-1]["content"]) == ("finished", "It is done")
    assert "From the sub-agent" not in texts(replies)
    assert len(replies) < outcome.turns


def test_a_wrong_key_stops_the_bench(cli, tmp_path):
    write_tasks(tmp_path, {"first": "One", "second": "Two"})
    with provider([cli.wrong_key]) as server:
        done = bench(cli, tmp_path, server)
    assert (done.returncode, len(server.requests)) == (2, 1)
    assert "_API_KEY" in done.stderr
    assert KEY not in done.stdout + done.stderr
    assert read_results(tmp_path / "out")[1] == []


@pytest.fixture
def run_documented(tmp_path):
    """Against the providers' own hosts, with a certificate that is not yet valid at the world's time."""

    def run(script):
        def reply(asked):
            has_looked = '"ok":true' in "".join(texts(asked.body))
            return "March 17" if has_looked else Shell("curl -s https://slack.com/api/auth.test")

        with provider(reply) as server:
            done = as_user(["sh", "-ec", script], tmp_path, **server.stand_in_for(HOSTS, tmp_path))
        assert done.returncode == 0, done.stdout + done.stderr
        assert {it.headers["host"] for it in server.requests} < set(HOSTS)
        assert KEY in str(server.requests[-1].headers)
        said = "\n".join(texts(server.requests[-1].body))
        assert "You act as" in said
        assert [it for it in ("for-the-react-agent", MEMORY, "WebSearch", "web_search") if it in said] == []

    return run


PRESETS, *RECIPES = (it.text for it in read_samples(ROOT / "docs/coding-agents.md"))


def test_the_documented_preset(cli, run_documented, tmp_path):
    (line,) = (it for it in PRESETS.splitlines() if f"--agent {cli.agent}" in it)
    run_documented(line.replace("company", f"company --task '*:launch_date' --out {tmp_path}/out"))
    assert [it.reward for it in read_results(tmp_path / "out")[1]] == [1]


def test_the_documented_recipe(cli, run_documented):
    run_documented(dict(zip((it.agent for it in CLIS), RECIPES, strict=True))[cli.agent])
