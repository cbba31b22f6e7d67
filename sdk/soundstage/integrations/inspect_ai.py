"""Any suite as a task for Inspect AI: `inspect eval soundstage/suite`."""

import os
from collections.abc import Callable

from platformdirs import user_data_path

from soundstage.asynchronous import in_thread
from soundstage.bench.react import MAX_TURNS
from soundstage.executors import COMMAND_SECONDS, Executor
from soundstage.extras import needing
from soundstage.integrations.descriptions import CODE, tool_description, tool_name
from soundstage.integrations.episodes import Episode, choose_tasks, shared_stage
from soundstage_replicas.errors import BadInput

with needing("inspect"):
    from inspect_ai import Task, task
    from inspect_ai.dataset import MemoryDataset, Sample
    from inspect_ai.model import ChatMessageSystem
    from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
    from inspect_ai.solver import Generate, Solver, TaskState, solver
    from inspect_ai.tool import Tool, ToolDef

_episodes: dict[str, Episode] = {}  # those in progress, by their sample's uuid


@task
def suite(
    suite: str = "company",
    split: str | None = None,
    services: str | list[str] | None = None,
    limit: int | None = None,
    seed: int = 0,
    url: str | None = None,
    command_timeout: float = COMMAND_SECONDS,
    sealed: bool | None = None,
    hide: str | list[str] | None = None,
    share: str | list[str] | None = None,
) -> Task:
    """Each sample gets an environment and a shell, and is scored with its verdict's reward."""
    stage = shared_stage(url)
    tasks = {it.name: it for it in choose_tasks(stage, suite, split, _listed(services), limit)}
    # Inspect's logs, finished and in progress, hold the checks of other samples.
    hidden = [os.environ.get("INSPECT_LOG_DIR") or "logs", str(user_data_path("inspect_ai")), *_listed(hide)]

    def open_episode(episode: Episode, name: str) -> None:
        episode.open(
            stage, tasks[name], seed=seed, timeout=command_timeout, sealed=sealed, hide=hidden, share=_listed(share)
        )

    samples = [Sample(it.prompt, id=name, metadata={**it.metadata, "task": name}) for name, it in tasks.items()]
    return Task(
        dataset=MemoryDataset(samples, name=suite),
        setup=environment(open_episode),
        scorer=reward(),
        cleanup=_close,
        turn_limit=MAX_TURNS,
    )


def _listed(value: str | list[str] | None) -> list[str]:
    """Inspect's command line gives a list only when there is a comma."""
    return [value] if isinstance(value, str) else value or []


def create_tool(executor: Executor) -> Tool:
    async def execute(code: str) -> str:
        return (await in_thread(executor.execute, code)).text

    return ToolDef(execute, tool_name(executor), tool_description(executor), {"code": CODE}, parallel=False).as_tool()


@solver
def environment(open_episode: Callable[[Episode, str], None]) -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        episode = _episodes[state.uuid] = Episode()
        await in_thread(open_episode, episode, state.metadata["task"])
        state.user_prompt.text = episode.prompt
        state.messages.insert(0, ChatMessageSystem(content=episode.instructions))
        state.tools = [create_tool(episode.shell)]
        return state

    return solve


@scorer(metrics=[mean(), stderr()])
def reward() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        if state.uuid not in _episodes:
            raise BadInput("a sample is scored only while it runs; to grade it again, use `soundstage grade RUN`")
        answer = state.output.completion
        graded = await in_thread(_episodes[state.uuid].grade, answer)
        if graded.spoilt:
            return Score.unscored(answer=answer, explanation=graded.spoilt, metadata=graded.metadata)
        explanation = "\n".join(graded.verdict.failures) or None
        return Score(value=graded.verdict.reward, answer=answer, explanation=explanation, metadata=graded.metadata)

    return score


async def _close(state: TaskState) -> None:
    if episode := _episodes.pop(state.uuid, None):
        await in_thread(episode.close)
