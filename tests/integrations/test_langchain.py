import pytest
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI

from soundstage.integrations.langchain import create_tool
from tests.integrations.episodes import EXECUTORS, reward_of, run_sample


def answer(executor, prompt):
    agent = create_agent(ChatOpenAI(model="m"), [create_tool(executor)])
    return agent.invoke({"messages": [("user", prompt)]})["messages"][-1].text


@pytest.mark.parametrize("kind", EXECUTORS)
def test_an_agent_earns_the_reward(stage, tmp_path, monkeypatch, kind):
    assert reward_of(answer, kind, stage, tmp_path, monkeypatch) == 1


def test_the_sample_in_the_docs(tmp_path, monkeypatch):
    assert run_sample("LangChain", tmp_path, monkeypatch).splitlines()[-1] == "1.0"
