"""Any suite as an environment for Prime Intellect's verifiers: `vf-eval soundstage-verifiers`."""

from functools import cache
from typing import Any

from pydantic import BaseModel, Field, PrivateAttr, ValidationError

from soundstage.asynchronous import in_thread
from soundstage.bench.react import MAX_TURNS
from soundstage.executors import COMMAND_SECONDS, Executor
from soundstage.extras import needing
from soundstage.integrations.descriptions import CODE, tool_description, tool_name
from soundstage.integrations.episodes import Episode, choose_tasks, shared_stage
from soundstage.stage import Soundstage
from soundstage.tasks.loading import Task
from soundstage_replicas.errors import BadInput

with needing("verifiers"):
    import verifiers.v1 as vf
    from openai import APIStatusError, AsyncOpenAI
    from verifiers.v1.harnesses.utils.compaction import is_context_overflow

RESULTS = "outputs"  # where vf-eval writes by default. Its traces hold the checks of other rollouts


class Unscored(vf.TaskError):
    """A run met a gap. verifiers adds up a missing reward as 0, and leaves out only a rollout that failed."""


class SoundstageTaskConfig(vf.TaskConfig):
    url: str | None = None
    """A running server, in place of an embedded one. Its key is read from SOUNDSTAGE_API_KEY."""
    command_timeout: float = Field(COMMAND_SECONDS, gt=0)
    """Seconds for one call of the shell."""
    sealed: bool | None = None
    """Turn it off only where there are no namespaces: the model's code can then reach your files and the network."""
    hide: list[str] = []
    """More paths to hide from the shell."""
    share: list[str] = []
    """More paths that the shell may read."""


class SoundstageTasksetConfig(vf.TasksetConfig):
    suite: str = "company"
    """A suite's name, a folder of task files, or one task."""
    split: str | None = None
    """Only tasks with this `metadata.split`."""
    services: list[str] = []
    """Only tasks that use one of these."""
    limit: int | None = None
    """The first tasks that pass the filters."""
    seed: int = 0
    """Picks each task's `vars`."""
    task: SoundstageTaskConfig = SoundstageTaskConfig()


class SoundstageData(vf.TaskData):
    """Enough for another process to find the task, and none of its assertions."""

    suite: str
    seed: int


class SoundstageState(vf.State):
    _episode: Episode = PrivateAttr(default_factory=Episode)


@cache
def _tasks_by_name(stage: Soundstage, suite: str) -> dict[str, Task]:
    return {task.name: task for task in stage.tasks(suite)}


class SoundstageTask(vf.Task[SoundstageData, SoundstageState, SoundstageTaskConfig]):
    async def setup(self, trace: vf.Trace) -> None:
        harness = trace.agent.config.harness
        if not isinstance(vf.load_harness(harness), SoundstageHarness):
            raise BadInput(f"the harness {harness.id!r} cannot reach the replicas: leave `harness.id` unset")
        stage = shared_stage(self.config.url)
        await in_thread(
            trace.state._episode.open,
            stage,
            _tasks_by_name(stage, self.data.suite)[self.data.name],
            seed=self.data.seed,
            timeout=self.config.command_timeout,
            sealed=self.config.sealed,
            hide=[RESULTS, *self.config.hide],
            share=self.config.share,
        )

    @vf.reward
    async def reward(self, trace: vf.Trace) -> float:
        episode: Episode = trace.state._episode
        graded = await in_thread(episode.grade, trace.last_reply)
        trace.info["soundstage"] = graded.metadata
        if graded.spoilt:
            raise Unscored(graded.spoilt)
        trace.record_metric("passed", float(graded.verdict.passed))
        return graded.verdict.reward


class SoundstageTaskset(vf.Taskset[SoundstageTask, SoundstageTasksetConfig]):
    def load(self) -> list[SoundstageTask]:
        _tasks_by_name.cache_clear()  # task files may have been edited
        config = self.config
        tasks = choose_tasks(shared_stage(config.task.url), config.suite, config.split, config.services, config.limit)
        common = {"suite": config.suite, "seed": config.seed}
        return [
            SoundstageTask(SoundstageData(id=it.name, name=it.name, prompt=it.prompt, **common), config.task)
            for it in tasks
        ]


class SoundstageHarness(vf.Harness[vf.HarnessConfig]):
    """A tool-calling loop in this process. The model's code runs in the seal, and never in verifiers' runtime."""

    APPENDS_SYSTEM_PROMPT = True
    EXECUTES_CODE = False
    NEEDS_CONTAINER = False

    async def launch(
        self,
        ctx: vf.ModelContext,
        trace: vf.Trace,
        runtime: vf.Runtime,
        endpoint: str,
        secret: str,
        mcp_urls: dict[str, str],
        data: vf.TaskData,
    ) -> vf.ProgramResult:
        episode: Episode = trace.state._episode
        system = "\n\n".join(filter(None, (data.system_prompt, episode.instructions)))
        messages = [{"role": "system", "content": system}, {"role": "user", "content": episode.prompt}]
        async with AsyncOpenAI(base_url=endpoint, api_key=secret, timeout=None) as client:
            try:
                await _converse(client, ctx.model, messages, episode.shell)
            except APIStatusError as error:
                if not is_context_overflow(error):  # a full context ends the run, which is graded as it stands
                    raise
        return vf.ProgramResult(exit_code=0, stdout="", stderr="")

    async def cleanup(self, trace: vf.Trace, runtime: vf.Runtime) -> None:
        await in_thread(trace.state._episode.close)


class Arguments(BaseModel):
    code: str = Field(description=CODE)


async def _converse(client: AsyncOpenAI, model: str, messages: list[dict[str, Any]], shell: Executor) -> None:
    """verifiers keeps the limits: past one, its endpoint refuses the next turn."""
    tool = {"name": tool_name(shell), "description": tool_description(shell)}
    tools = [{"type": "function", "function": {**tool, "parameters": Arguments.model_json_schema()}}]
    while True:
        reply = (await client.chat.completions.create(model=model, messages=messages, tools=tools)).choices[0].message
        if not reply.tool_calls:
            return
        messages.append(reply.model_dump(exclude_none=True))
        for call in reply.tool_calls:
            output = await in_thread(_call, shell, call.function.name, call.function.arguments)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": output})


def _call(shell: Executor, name: str, arguments: str) -> str:
    if name != tool_name(shell):
        return f"There is no tool {name!r}. Use {tool_name(shell)}."
    try:
        code = Arguments.model_validate_json(arguments).code
    except ValidationError:
        return "The arguments must be a JSON object with the string `code`."
    return shell.execute(code).text


class SoundstageEnvConfig(vf.EnvConfig):
    # verifiers' default runtime is a hosted sandbox, which this harness would pay for and not use.
    agent: vf.AgentConfig = vf.AgentConfig(runtime=vf.SubprocessConfig(), max_turns=MAX_TURNS)


class SoundstageEnv(vf.Env[SoundstageEnvConfig]):
    async def run(self, task: vf.Task, agents: vf.Agents) -> None:
        await agents.agent.run(task)
