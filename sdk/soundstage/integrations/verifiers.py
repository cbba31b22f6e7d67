"""Any suite as an environment for Prime Intellect's verifiers: `vf-eval soundstage-verifiers`."""

from functools import partial
from typing import Any

from pydantic import Field, PrivateAttr

from soundstage.asynchronous import acquire, in_thread, to_the_end
from soundstage.client.extras import needing
from soundstage.client.provider_errors import Failure, classify
from soundstage.episodes.episode import MAX_TURNS, Episode, Tools
from soundstage.executors import COMMAND_SECONDS
from soundstage.integrations.suites import Problem, Selection, Setup, metadata
from soundstage_replicas.errors import BadInput
from soundstage_replicas.store.records import Ending
from soundstage_replicas.store.step import Fidelity

with needing("verifiers"):
    import verifiers.v1 as vf
    from openai import APIStatusError, AsyncOpenAI
    from verifiers.v1.harnesses.utils.compaction import is_context_overflow

RESULTS = "outputs"  # where vf-eval writes by default. Its traces hold the checks of other rollouts


class Unscored(vf.TaskError):
    """The fault was not the model's. verifiers adds up a missing reward as 0, and leaves out only a failed rollout."""


class SoundstageTaskConfig(vf.TaskConfig):
    url: str | None = None
    """A running server, in place of an embedded one. Its key is read from SOUNDSTAGE_API_KEY."""
    tools: Tools = "shell"
    """`shell` for a sealed bash, or `api` for a tool that sends one request."""
    command_timeout: float = Field(COMMAND_SECONDS, gt=0)
    """Seconds for one call of the shell."""
    sealed: bool | None = None
    """Turn it off only where there are no namespaces: the model's code can then reach your files and the network."""
    hide: list[str] = []
    """More paths to hide from the shell."""
    share: list[str] = []
    """More paths that the shell may read."""
    fidelity: Fidelity | None = None
    """As for `Soundstage.environment`."""


class SoundstageTasksetConfig(vf.TasksetConfig):
    suite: str = "company"
    """A suite's name, a folder of task files, or one task."""
    split: str | None = None
    """Only tasks with this `metadata.split`."""
    services: list[str] = []
    """Only tasks that use one of these."""
    families: list[str] = []
    """Only tasks with one of these for their `metadata.family`."""
    levels: list[str] = []
    """Likewise, for `metadata.level`."""
    limit: int | None = None
    """The first tasks that pass the filters."""
    seed: int = 0
    """Picks each task's `vars`."""
    seeds: int = 1
    """How many seeds each task is given, from that one on."""
    task: SoundstageTaskConfig = SoundstageTaskConfig()


class SoundstageData(vf.TaskData):
    """Enough for another process to find the task, and none of its assertions."""

    suite: str
    seed: int


class SoundstageState(vf.State):
    _episode: Episode | None = PrivateAttr(None)


class SoundstageTask(vf.Task[SoundstageData, SoundstageState, SoundstageTaskConfig]):
    async def setup(self, trace: vf.Trace) -> None:
        harness = trace.agent.config.harness
        if not isinstance(vf.load_harness(harness), SoundstageHarness):
            raise BadInput(f"the harness {harness.id!r} cannot reach the replicas: leave `harness.id` unset")
        given = self.config.model_dump(include=set(Setup.model_fields))
        setup = Setup.parse({**given, "hide": [RESULTS, *self.config.hide]})
        opening = partial(setup.open, self.data.suite, self.data.name, self.data.seed)
        trace.state._episode = await acquire(opening, Episode.close)

    @vf.reward
    async def reward(self, trace: vf.Trace) -> float:
        episode: Episode = trace.state._episode
        rollout = await in_thread(episode.finish, ending=_ending(trace))
        trace.info["soundstage"] = metadata(rollout)
        if rollout.verdict is None:
            raise Unscored(f"run {rollout.run_id} is not scored: {rollout.error}")
        trace.record_metric("passed", float(rollout.passed))
        return rollout.verdict.reward


def _ending(trace: vf.Trace) -> Ending | None:
    stopped_by = trace.stop_condition or ""
    return "timed_out" if stopped_by == "agent_timeout" else "turn_limit" if stopped_by.startswith("max_") else None


class SoundstageTaskset(vf.Taskset[SoundstageTask, SoundstageTasksetConfig]):
    """The tasks of a suite."""

    def load(self) -> list[SoundstageTask]:
        config = self.config
        selection = Selection.parse({**config.model_dump(include=set(Selection.model_fields)), "url": config.task.url})

        def described(problem: Problem) -> SoundstageData:
            task, seed = problem
            return SoundstageData(
                id=selection.name_of(problem), name=task.name, prompt=task.prompt, suite=config.suite, seed=seed
            )

        return [SoundstageTask(described(it), config.task) for it in selection.problems()]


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
        if data.system_prompt:
            episode.messages[0]["content"] = f"{data.system_prompt}\n\n{episode.messages[0]['content']}"
        async with AsyncOpenAI(base_url=endpoint, api_key=secret, timeout=None) as client:
            try:
                await _converse(client, ctx.model, episode)
            except APIStatusError as error:
                is_full = is_context_overflow(error) or classify(error.status_code, str(error)) is Failure.CONTEXT_FULL
                if is_full and len(episode.messages) > 2:
                    episode._stop("turn_limit", f"the model's context is full; {error}")
                else:
                    if not _ending(trace):
                        episode._stop("provider_error", str(error))
                    raise
        return vf.ProgramResult(exit_code=0, stdout="", stderr="")

    async def cleanup(self, trace: vf.Trace, runtime: vf.Runtime) -> None:
        if trace.state._episode:
            await to_the_end(trace.state._episode.close)


async def _converse(client: AsyncOpenAI, model: str, episode: Episode) -> None:
    """verifiers keeps the limits: past one, its endpoint refuses the next turn."""
    messages: list[Any] = episode.messages
    while True:
        choice = (await client.chat.completions.create(model=model, messages=messages, tools=episode.tools)).choices[0]
        if choice.finish_reason == "content_filter":
            return episode._stop("provider_error", "the provider withheld the reply")
        if not await in_thread(episode.take_turn, choice.message):
            return None


class SoundstageEnvConfig(vf.EnvConfig):
    # verifiers' default runtime is a hosted sandbox, which this harness would pay for and not use.
    agent: vf.AgentConfig = vf.AgentConfig(runtime=vf.SubprocessConfig(), max_turns=MAX_TURNS)


class SoundstageEnv(vf.Env[SoundstageEnvConfig]):
    """One agent on one task."""

    async def run(self, task: vf.Task, agents: vf.Agents) -> None:
        await agents.agent.run(task)
