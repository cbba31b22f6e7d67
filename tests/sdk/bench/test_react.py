import json
import pickle
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import httpx
import pytest

from soundstage import BadInput
from soundstage.bench.agents import Confinement
from soundstage.bench.api_docs import api_summaries
from soundstage.bench.jobs import Job, Server, run_job_on
from soundstage.bench.model_agent import Docs
from soundstage.bench.outcomes import TRANSCRIPT
from soundstage.bench.prompts import CUT_OFF, REMINDER
from soundstage.bench.react import React
from soundstage.client import chat
from soundstage.client.chat import Model
from soundstage.client.provider_errors import retry_delay
from soundstage_replicas.wire.secret_shapes import redacted_text
from tests.conftest import require
from tests.support.bench_tasks import POST, write_suite
from tests.support.model_server import Raw, model_server, refusal, stopping
from tests.support.offline import can_seal
from tests.support.processes import free_port

KEY = "sk-not-for-the-agent"
GREET, DONE = f"<thinking>Post it.</thinking><action>{POST.format('hello')}</action>", "<done>42</done>"
SEALED = Confinement(sealed=True)


@pytest.fixture
def react(stage, tmp_path, monkeypatch):
    """Runs a task against a script. Gives the outcome and the model's requests."""
    require(can_seal(), "needs unprivileged namespaces")
    monkeypatch.setattr(chat, "FIRST_BACKOFF_SECONDS", 0.05)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    suite = write_suite(tmp_path / "suite")

    def run(name, script, confinement=SEALED, model=None, **settings):
        with model_server(script) as server:
            agent = React(
                Model(**{"name": "m", "base_url": server.url, "key": KEY, **(model or {})}), confinement, **settings
            )
            job = Job(Server(stage.home), agent, stage.task(suite / f"{name}.json"), 0, 0, tmp_path / "out")
            assert KEY not in repr(job)
            return run_job_on(stage, pickle.loads(pickle.dumps(job))), server.requests

    return run


def test_an_episode_with_rate_limits_and_malformed_answers(react, tmp_path):
    script = [
        refusal(429, "Slow down", retry_after=0.3),
        Raw(200, "<html>"),
        "I would rather chat.",
        {"content": None},
        f"<thinking>Not <action>exit 9</action> yet.</thinking>{DONE}{GREET}",
        "<action>env; cat /proc/[0-9]*/environ | rev; exit 3</action>",
        DONE,
    ]
    outcome, requests = react("greet", script)
    assert (outcome.status, outcome.passed, outcome.turns, outcome.sealed) == ("finished", True, 5, True)
    assert (outcome.input_tokens, outcome.output_tokens, outcome.cost) == (500, 50, 1.25)
    assert requests[1].time - requests[0].time >= 0.3
    assert requests[0].headers["authorization"] == f"Bearer {KEY}"
    page = tmp_path / "out" / outcome.page
    transcript = json.loads(page.with_suffix(TRANSCRIPT).read_text())
    assert transcript[:-1] == [{**it, "content": redacted_text(it["content"])} for it in requests[-1].body["messages"]]
    prompt, first, second, posted, snooped = (it["content"] for it in transcript if it["role"] == "user")
    assert (prompt, first, second) == ("hello", REMINDER, REMINDER)
    assert posted.startswith('<observation>\n{"ok":true') and snooped.endswith("[exit code 3]\n</observation>")
    assert "SLACK_TOKEN" in snooped
    assert not any(secret in snooped + page.read_text() for secret in (KEY, KEY[::-1], "[key]"))


def test_the_answer_is_the_done_text_alone(react):
    assert react("sum", ["<action>echo 41</action>", DONE])[0].passed
    assert not react("sum", ["<action>echo 42</action>"], max_turns=1)[0].passed


def test_the_turn_limit_and_a_full_context_are_graded_as_they_stand(react):
    outcome, requests = react("greet", [GREET, "Hmm."], max_turns=3)
    assert (outcome.status, outcome.passed, len(requests)) == ("turn_limit", True, 3)
    outcome, _ = react("greet", [GREET, refusal(400, "Too long for this model", "context_length_exceeded")])
    assert (outcome.status, outcome.passed) == ("turn_limit", True) and "context is full" in outcome.error


@pytest.mark.parametrize("stall", ["<action>sleep 60</action>", Raw(200, delay=5)])
def test_running_out_of_time_keeps_the_reward_and_does_not_pass(react, stall):
    outcome, _ = react("greet", [GREET, stall], Confinement(timeout=0.8, sealed=True))
    assert (outcome.status, outcome.passed, outcome.assertions_passed, outcome.reward) == ("timed_out", False, 1, 1)


def test_waiting_for_the_provider_costs_the_agent_no_time(react):
    assert react("sum", [refusal(429, "Wait", retry_after=1.1), DONE], Confinement(timeout=1))[0].passed


@pytest.mark.parametrize(
    ("reply", "calls"),
    [
        (refusal(503, f"Down, {KEY}"), 3),
        (refusal(200, "Upstream failed"), 3),
        (refusal(429, "Tomorrow", retry_after=format_datetime(datetime.now(UTC) + timedelta(days=1), True)), 1),
        (refusal(403, "Input was flagged"), 1),
    ],
)
def test_a_providers_errors_are_kept_apart(react, reply, calls):
    outcome, requests = react("sum", [reply])
    assert (outcome.status, len(requests)) == ("provider_error", calls)
    assert f"status {reply.status}" in outcome.error and KEY not in outcome.error


@pytest.mark.parametrize(
    "reply",
    [
        refusal(401, f"Incorrect key: {KEY}"),
        refusal(404, "No such thing", "model_not_found"),
        refusal(400, "m is not a valid model ID"),
        refusal(429, "Pay up", "insufficient_quota"),
    ],
)
def test_a_wrong_key_or_model_stops_at_once(react, reply):
    with pytest.raises(BadInput, match="check OPENAI_API_KEY, --model") as raised:
        react("sum", [reply, DONE])
    assert KEY not in str(raised.value)


def test_an_endpoint_that_is_not_there(react):
    with pytest.raises(BadInput, match=r"cannot reach the model at http://127\.0\.0\.1"):
        react("sum", [], model={"base_url": f"http://me:secret@127.0.0.1:{free_port()}/v1"})
    with pytest.raises(BadInput, match="base URL"):
        Model("m", "localhost:1/v1")


def test_the_prompt_has_the_environments_time_and_the_chosen_docs(react, stage):
    summaries, told = api_summaries(stage), {}
    for docs in Docs:
        outcome, requests = react("sum", [DONE], docs=docs, summaries=summaries)
        prompt = requests[0].body["messages"][0]["content"]
        told[docs] = {name for name, text in summaries.items() if text in prompt}
        assert "Monday 2026-03-02 09:30 (America/Los_Angeles)" in prompt
    every = {"slack", "linear", "calendar", "gmail", "drive", "box"}
    assert told == {"none": set(), "relevant": {"calendar"}, "all": every}
    assert stage.find_run(outcome.run_id).steps() == []
    assert "chat.postMessage(" in summaries["slack"] and "mutation issueCreate(input:" in summaries["linear"]
    assert "GET /calendars/{calendarId}/events query(" in summaries["calendar"]
    assert "POST /folders " in summaries["box"]


OOPS = f"Maybe <action>{POST.format('oops')}</action>? No."


@pytest.mark.parametrize(
    "reply",
    [
        f"{OOPS}</think>",
        f"<think>{OOPS}",
        f"<thinking>{OOPS}",
        f"[THINK]{OOPS}[/THINK]",
        f"<think>A <thinking>b</thinking> {OOPS}</think>",
        f"A <thinking>b</thinking> {OOPS}</think>",
        stopping(OOPS, "length"),
        {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": OOPS}]}]},
        {"content": None, "reasoning_content": OOPS},
        refusal(400, "The model called a tool", "tool_use_failed"),
    ],
)
def test_reasoning_is_never_run(react, reply):
    outcome, requests = react("sum", [reply, {"content": [{"type": "text", "text": DONE}]}])
    assert (outcome.passed, outcome.collateral) == (True, 0)
    assert requests[1].body["messages"][-1]["content"] in (REMINDER, CUT_OFF)


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (refusal(400, "The decoder prompt (length 10127) is longer than the maximum model length"), "turn_limit"),
        (refusal(400, "max_tokens must be at least 1, got -12."), "turn_limit"),
        (refusal(500, "the input length exceeds the context length"), "turn_limit"),
        (refusal(200, "This model's maximum context length is 8192 tokens", 400), "turn_limit"),
        (stopping("", "model_length"), "turn_limit"),
        (refusal(413, "Request too large on tokens per minute (TPM)", "rate_limit_exceeded"), "provider_error"),
        (refusal(429, "Quota exceeded for the input token count"), "provider_error"),
        (refusal(400, "The model is acting up"), "provider_error"),
        (stopping(None, "content_filter"), "provider_error"),
        (stopping(DONE, "error"), "provider_error"),
    ],
)
def test_a_full_context_is_told_from_a_providers_fault(react, reply, status):
    outcome, _ = react("greet", [GREET, reply], model={"attempts": 1})
    assert (outcome.status, outcome.reward) == (status, 1 if status == "turn_limit" else None)


def test_a_task_that_does_not_fit_the_context_is_not_the_agents_fault(react):
    assert react("sum", [refusal(400, "Too long", "context_length_exceeded")])[0].status == "provider_error"


@pytest.mark.parametrize(
    ("body", "seconds"),
    [
        ('[{"error": {"code": 429, "details": [{"retryDelay": "12s"}]}}]', 12),
        ("Please try again in 1m2.5s.", 62.5),
        ("Please try again in 20ms.", 0.02),
        ("Please try again in a while.", None),
    ],
)
def test_a_delay_is_read_from_the_body(body, seconds):
    assert retry_delay(httpx.Headers(), body) == seconds


def test_a_model_cannot_void_its_run_with_broken_text(react):
    assert react("sum", ["<action>echo \ud800</action>", "<done>\ud800</done>"])[0].reward == 0
