import pytest
from agents import Agent, OpenAIChatCompletionsModel, Runner
from openai import AsyncOpenAI

from soundstage.integrations.openai_agents import create_tool
from tests.integrations.episodes import EXECUTORS, reward_of, run_sample


def answer(executor, prompt):
    agent = Agent("a", model=OpenAIChatCompletionsModel("m", AsyncOpenAI()), tools=[create_tool(executor)])
    return Runner.run_sync(agent, prompt).final_output


@pytest.mark.parametrize("kind", EXECUTORS)
def test_an_agent_earns_the_reward(stage, tmp_path, monkeypatch, kind):
    assert reward_of(answer, kind, stage, tmp_path, monkeypatch) == 1


def test_the_sample_in_the_docs(tmp_path, monkeypatch):
    assert run_sample("OpenAI Agents", tmp_path, monkeypatch).splitlines()[-1] == "1.0"
