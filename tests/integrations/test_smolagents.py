import pytest
from smolagents import OpenAIModel, ToolCallingAgent

from soundstage.integrations.smolagents import create_tool
from tests.integrations.episodes import EXECUTORS, reward_of, run_sample
from tests.support.model_server import tool_call


def answer(executor, prompt):
    return ToolCallingAgent([create_tool(executor)], OpenAIModel("m")).run(prompt)


@pytest.mark.parametrize("kind", EXECUTORS)
def test_an_agent_earns_the_reward(stage, tmp_path, monkeypatch, kind):
    assert reward_of(answer, kind, stage, tmp_path, monkeypatch, tool_call("final_answer", answer="apple")) == 1


def test_the_sample_in_the_docs(tmp_path, monkeypatch):
    assert (
        run_sample("smolagents", tmp_path, monkeypatch, tool_call("final_answer", answer="March 17")).splitlines()[-1]
        == "1.0"
    )
