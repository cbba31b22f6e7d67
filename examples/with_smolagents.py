"""One graded episode with smolagents."""

import os

from smolagents import OpenAIModel, ToolCallingAgent

from soundstage import BashExecutor, Soundstage
from soundstage.integrations.descriptions import instructions
from soundstage.integrations.smolagents import create_tool

model = OpenAIModel(os.environ["OPENAI_MODEL"])

with Soundstage() as stage, stage.environment(task="company:launch_date") as env, BashExecutor(env) as bash:
    # A CodeAgent would run the model's Python in this process, outside the seal.
    agent = ToolCallingAgent(tools=[create_tool(bash)], model=model, instructions=instructions(env))
    answer = str(agent.run(env.prompt))
    print(f"{answer}\nReward: {env.grade(answer=answer).reward:g}, API calls: {len(env.steps())}")
