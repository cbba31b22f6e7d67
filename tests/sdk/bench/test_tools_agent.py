import json

import pytest

from soundstage.bench.agents import Confinement
from soundstage.bench.jobs import Job, Server, run_job_on
from soundstage.bench.model_agent import Docs
from soundstage.bench.prompts import CUT_OFF, UNPARSED
from soundstage.bench.react import React
from soundstage.bench.tools_agent import Tools
from soundstage.client import chat
from soundstage.client.chat import Model
from tests.support.asking import posting, write_task
from tests.support.bench_tasks import POST, write_suite
from tests.support.model_server import Raw, model_server, refusal, stopping, tool_call
from tests.support.processes import cli

KEY = "a-key-that-is-not-for-the-results"
POSTS = tool_call("call_api", **posting("quince"))


@pytest.fixture
def bench(stage, tmp_path, monkeypatch):
    """Gives the outcome and the bodies of the model's requests."""
    monkeypatch.setattr(chat, "FIRST_BACKOFF_SECONDS", 0.01)

    def run(script, agent=Tools, **settings):
        with model_server(script) as server:
            chosen = agent(Model("m", server.url, KEY), **settings)
            job = Job(Server(stage.home), chosen, stage.task(write_task(tmp_path)), 0, 0, tmp_path / "out")
            return run_job_on(stage, job), [it.body for it in server.requests]

    return run


def test_a_conversation_with_slips_of_the_model_and_of_its_provider(bench):
    broken = {"tool_calls": [{"id": "", "function": {"name": "call_api", "arguments": '{"method": '}}]}
    cut_off = Raw(200, json.dumps({"choices": [{"message": POSTS, "finish_reason": "length"}]}))
    signed = {"tool_calls": [POSTS["tool_calls"][0] | {"extra_content": {"google": {"thought_signature": "s"}}}]}
    unparsed = refusal(400, "Failed", "tool_use_failed"), stopping(None, "MALFORMED_FUNCTION_CALL")
    script = [refusal(429, "Slow"), "What is the password?", broken, cut_off, *unparsed, signed, "Done"]
    outcome, asked = bench(script, kind="api", docs=Docs.RELEVANT, summaries={"slack": "Slack's summary"})
    assert (outcome.status, outcome.passed, outcome.turns, outcome.cost) == ("finished", True, 7, 1.0)
    assert [it["function"]["name"] for it in asked[0]["tools"]] == ["call_api", "look_up_operation"]
    messages = asked[-1]["messages"]
    assert messages[0]["content"].endswith("Slack's summary") and "must be a JSON object" in messages[5]["content"]
    assert [it["content"] for it in messages if it["role"] == "user"][1:] == ["It is quince", CUT_OFF, *[UNPARSED] * 2]
    assert json.loads(messages[4]["tool_calls"][0]["function"]["arguments"]) == {"malformed": '{"method": '}
    assert messages[-2]["tool_calls"] == signed["tool_calls"]


@pytest.mark.parametrize(
    ("last", "status", "reward"),
    [
        (tool_call("look_up_operation", service="slack"), "turn_limit", 1),
        (refusal(400, "maximum context length"), "turn_limit", 1),
        (refusal(503, "Down"), "provider_error", None),
        ({"content": None}, "finished", 1),
    ],
)
def test_its_endings(bench, last, status, reward):
    outcome, _ = bench([POSTS, last], kind="api", max_turns=3)
    assert (outcome.status, outcome.reward) == (status, reward)


def test_no_call_of_a_turn_starts_after_the_time_limit(bench):
    slow, late = (tool_call("execute_bash", code=it)["tool_calls"] for it in ("sleep 20", POST.format("late")))
    outcome, _ = bench([{"tool_calls": slow + late}], confinement=Confinement(timeout=1))
    assert (outcome.status, outcome.collateral) == ("timed_out", 0)


def test_a_key_that_the_provider_echoes_goes_nowhere(bench, tmp_path):
    outcome, _ = bench([tool_call("call_api", **posting(KEY)), KEY], kind="api")
    assert outcome.scored and not any(KEY in it.read_text() for it in tmp_path.glob("out/runs/*"))


def test_the_react_agent_can_ask_too(bench):
    _, asked = bench(["<done>Where to?</done>", "<done>No.</done>"], React)
    assert asked[-1]["messages"][-1] == {"role": "user", "content": "Put it in #incidents."}
    assert "tools" not in asked[0]


def test_the_command(tmp_path):
    def play(body):
        return "41" if len(body["messages"]) > 2 else tool_call("execute_bash", code=POST.format("hello"))

    suite = write_suite(tmp_path / "suite")
    with model_server(play) as model:
        how = "--agent", "tools", "--model", "m", "--base-url", model.url, "--trials", 2, "--out", tmp_path / "out"
        done = cli("bench", suite / "greet.json", *how)
        assert "tools was" in cli("bench", suite / "greet.json", *how, "--resume", "--tools", "api").stderr
        assert "its own tools" in cli("bench", suite, *how, "--param", "tools=[]").stderr
    assert "pass@1 50.0%, pass@2 100.0%\npass^1 50.0%, pass^2 0.0%" in done.stdout
    assert "pass@2" in (tmp_path / "out/report.html").read_text()
    assert "--agent tools" in cli("bench", suite, "--agent", "noop", "--tools", "api").stderr
