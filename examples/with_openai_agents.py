"""One graded episode with the OpenAI Agents SDK."""

import os

from agents import Agent, OpenAIChatCompletionsModel, Runner, set_tracing_disabled
from openai import AsyncOpenAI

from soundstage import BashExecutor, Soundstage
from soundstage.integrations.descriptions import instructions
from soundstage.integrations.openai_agents import create_tool

set_tracing_disabled(True)  # traces go to OpenAI, whoever serves the model
model = OpenAIChatCompletionsModel(os.environ["OPENAI_MODEL"], AsyncOpenAI())

with Soundstage() as stage, stage.environment(task="company:launch_date") as env, BashExecutor(env) as bash:
    agent = Agent(name="Assistant", instructions=instructions(env), model=model, tools=[create_tool(bash)])
    answer = Runner.run_sync(agent, env.prompt, max_turns=40).final_output
    print(f"{answer}\nReward: {env.grade(answer=answer).reward:g}, API calls: {len(env.steps())}")
