import asyncio
import json

import pytest
import verifiers.v1 as vf
from verifiers.v1.cli.eval.runner import run_eval
from verifiers.v1.configs.cli.eval import EvalConfig
from verifiers.v1.utils.format import format_mean

from soundstage import Soundstage
from soundstage.integrations.suites import shared_stage
from tests.integrations.episodes import (
    TITLE,
    openai_model,
    play,
    run_sample,
    strict_judge,
    tool_outputs,
    workspaces,
    write_suite,
)
from tests.support import endings
from tests.support.asking import posting, write_task
from tests.support.model_server import tool_call


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with openai_model(play, monkeypatch) as running:
        yield running


def evaluate(model, rollouts=1, agent=None, **taskset):
    env = {"taskset": {"id": "soundstage-verifiers", **taskset}, "agent": agent or {}}
    client = {"type": "eval", "base_url": model.url, "api_key_var": "OPENAI_API_KEY"}
    config = EvalConfig(env=env, model="m", client=client, num_rollouts=rollouts, push=False, rich=None)
    assert isinstance(config.env.agent.runtime, vf.SubprocessConfig)
    return [trace for episode in asyncio.run(run_eval(config)) for trace in episode.traces]


def test_rewards_are_recorded_and_a_gap_is_flagged(tmp_path, model):
    gap, good, half = traces = evaluate(model, suite=write_suite(tmp_path / "suite", "gap", "good", "half"), seed=1)
    assert (good.ok, good.reward, good.last_reply, half.reward) == (True, 1, "pear", 0.5)
    assert [check["held"] for check in half.info["soundstage"]["checks"]] == [True, False]
    assert (gap.ok, gap.reward) == (True, 1)
    assert [it["operation"] for it in gap.info["soundstage"]["gaps"]] == ["calls.add"]
    assert format_mean(traces, lambda it: it.reward).startswith("0.83")
    assert len(good.branches) == 1  # a trainer gets one sequence
    assert shared_stage(None).find_run(good.info["soundstage"]["run_id"]).summary().sealed


def test_each_seed_of_a_task_is_a_group(tmp_path, model):
    traces = evaluate(model, 2, suite=write_suite(tmp_path / "suite", "good"), seeds=2)
    groups = sorted((it.task.data.id, it.last_reply, it.reward) for it in traces)
    assert groups == [("good@0", "apple", 1)] * 2 + [("good@1", "pear", 1)] * 2


def test_a_scripted_user_replies_to_a_model_with_the_api_tools(tmp_path, model):
    model.script = ["What is the password?", tool_call("call_api", **posting("quince")), "Done"]
    (trace,) = evaluate(model, suite=str(write_task(tmp_path)), task={"tools": "api"})
    assert (model.requests[1].body["messages"][-1]["content"], trace.reward) == ("It is quince", 1)
    assert len(trace.branches) == 1


def test_the_default_judge_grades_and_the_model_sees_no_title(tmp_path, model, monkeypatch):
    with strict_judge(monkeypatch):
        (result,) = evaluate(model, suite=write_suite(tmp_path / "suite", "good"))
    assert result.reward == 0 and model.requests and TITLE not in str(model.requests)


def test_limits_are_graded_and_nothing_is_left_after_an_error(tmp_path, model):
    folder = write_suite(tmp_path / "suite", "broken", "endless", "full")
    broken, endless, full = evaluate(model, suite=folder, agent={"max_turns": 3})
    assert not broken.ok and "The provider refused" in broken.last_error.message
    assert (endless.ok, endless.num_turns, endless.reward, full.ok, full.reward) == (True, 3, 0.5, True, 0.5)
    assert [it.exists() for it in workspaces(model)] == [False] * 3
    assert shared_stage(None).environments() == []


def test_each_rollout_has_its_own_environment_on_a_running_server(tmp_path, model, server):
    folder = write_suite(tmp_path / "suite", "good", "half")
    traces = evaluate(model, 3, suite=folder, split="test", services=["slack"], task={"url": server.url})
    assert [(it.task.data.name, it.reward) for it in traces] == [("good", 1)] * 3
    with Soundstage(server.url) as stage:
        assert (len(stage.runs()), stage.environments()) == (3, [])


def test_bad_calls_are_answered_and_the_shell_sees_no_task_trace_or_key(tmp_path, model):
    folder = write_suite(tmp_path / "suite", "good", "half")
    code = f"cd {tmp_path}; ls -A outputs; cat suite/* 2>/dev/null; echo key=$OPENAI_API_KEY"
    model.script = [tool_call("sh", code=""), tool_call("execute_bash"), tool_call("execute_bash", code=code), "done"]
    (trace,) = evaluate(model, suite=folder, limit=1)
    unknown, malformed, seen = tool_outputs(model.requests[-1].body)
    assert trace.ok and "no tool 'sh'" in unknown and "`code`" in malformed and seen == "key="


def test_another_harness_is_refused(model):
    (trace,) = evaluate(model, limit=1, agent={"harness": {"id": "null"}})
    assert "cannot reach the replicas" in trace.last_error.message and model.requests == []


def test_the_command_in_the_docs(tmp_path, monkeypatch):
    trace = json.loads(run_sample("verifiers", tmp_path, monkeypatch))
    assert trace["rewards"]["reward"]["score"] == 1


@pytest.mark.parametrize("case", list(filter(endings.conversation, endings.CASES)), ids=lambda case: case.name)
def test_an_ending_has_the_verdict_that_it_has_everywhere(case, tmp_path, model):
    endings.prepare(case, shared_stage(None))
    model.script = endings.conversation(case)
    agent = {"max_turns": 3, **({"timeout": {"rollout": 8}} if case.ending == "timed_out" else {})}
    (trace,) = evaluate(model, suite=str(endings.write_task(tmp_path / "suite")), agent=agent)
    assert (trace.reward if trace.ok else None, endings.stored(shared_stage(None))) == (case.reward, case.expected)
