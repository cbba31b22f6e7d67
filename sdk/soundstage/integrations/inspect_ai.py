"""Any suite as a task for Inspect AI: `inspect eval soundstage/suite`."""

import os
from collections.abc import Callable
from functools import partial

from platformdirs import user_data_path

from soundstage.asynchronous import acquire, in_thread, to_the_end
from soundstage.client.extras import needing
from soundstage.client.reasoning import without_reasoning
from soundstage.episodes import tools
from soundstage.episodes.episode import MAX_TURNS, Episode
from soundstage.executors import COMMAND_SECONDS, Executor
from soundstage.integrations.suites import Options, metadata
from soundstage_replicas.errors import BadInput
from soundstage_replicas.store.records import Ending
from soundstage_replicas.store.step import Fidelity

with needing("inspect"):
    from inspect_ai import Task, task
    from inspect_ai.dataset import MemoryDataset, Sample
    from inspect_ai.log import transcript
    from inspect_ai.model import ChatMessageSystem, ChatMessageUser, messages_to_openai
    from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
    from inspect_ai.solver import Generate, Solver, TaskState, solver
    from inspect_ai.tool import Tool, ToolDef

_episodes: dict[str, Episode] = {}  # those in progress, by their sample's uuid
_LIMITS: dict[str, Ending] = {"time": "timed_out", "working": "timed_out", "operator": "cancelled"}
_STOP_REASONS: dict[str, Ending] = {"model_length": "turn_limit", "content_filter": "provider_error"}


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
    fidelity: Fidelity | None = None,
    seeds: int = 1,
    families: str | list[str] | None = None,
    levels: str | list[str] | None = None,
) -> Task:
    """Each sample gets an environment and a shell, and is scored with its verdict's reward.

    Args:
        suite: A suite's name, a folder of task files, or one task.
        split, services, limit: Only tasks of that split, that use one of those services, and the first so many.
        families, levels: Only tasks of one of those.
        seed, seeds: Each task is a sample for each of so many seeds, from that one on. A seed picks its `vars`.
        url: A running server, in place of an embedded one.
        command_timeout: Seconds for one call of the shell.
        sealed, hide, share: As for `BashExecutor`.
        fidelity: As for `Soundstage.environment`.
    """
    lists = {"services": _listed(services), "families": _listed(families), "levels": _listed(levels)}
    chosen = {"suite": suite, "split": split, "limit": limit, "seed": seed, "seeds": seeds, "url": url, **lists}
    # Inspect's logs, finished and in progress, hold the checks of other samples.
    hidden = [os.environ.get("INSPECT_LOG_DIR") or "logs", str(user_data_path("inspect_ai")), *_listed(hide)]
    access = {"sealed": sealed, "hide": hidden, "share": _listed(share)}
    options = Options.parse({**chosen, **access, "command_timeout": command_timeout, "fidelity": fidelity})
    samples = [
        Sample(it.task.prompt, id=options.name_of(it), metadata={**it.task.metadata, **options.row(it)})
        for it in options.problems()
    ]
    return Task(
        dataset=MemoryDataset(samples, name=suite),
        setup=environment(options.open),
        solver=converse(),
        scorer=reward(),
        cleanup=_close,
        turn_limit=MAX_TURNS,
    )


def _listed(value: str | list[str] | None) -> list[str]:
    """Inspect's command line gives a list only when there is a comma."""
    return [value] if isinstance(value, str) else value or []


def create_tool(executor: Executor) -> Tool:
    """A tool for Inspect, which runs the code that it is given in the `executor`."""
    described = tools.executor_tool(executor)
    return _as_tool(described, described.function)


def _as_tool(described: tools.Tool, run: Callable[[str], str]) -> Tool:
    async def execute(code: str) -> str:
        return await in_thread(run, code)

    # With no limit of Inspect's on its output, the model sees what it would in any other harness.
    definition = ToolDef(
        execute, described.name, described.description, {"code": tools.CODE}, parallel=False, max_output=0
    )
    return definition.as_tool()


@solver
def environment(open_episode: Callable[[str, str, int], Episode]) -> Solver:
    """Sets a sample up. `open_episode` takes its suite, task and seed."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        opening = partial(open_episode, state.metadata["suite"], state.metadata["task"], state.metadata["seed"])
        episode = _episodes[state.uuid] = await acquire(opening, Episode.close)
        (shell,) = episode._tools.values()
        state.user_prompt.text = episode.prompt
        state.messages.insert(0, ChatMessageSystem(content=episode.messages[0]["content"]))
        state.tools = [_as_tool(shell, lambda code: episode.step(shell.name, {"code": code}))]
        return state

    return solve


@solver
def converse() -> Solver:
    """As Inspect's `generate`, but a task's scripted user may reply to the model's last message."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        while True:
            state = await generate(state)
            said = "" if state.completed or _ending(state)[0] else state.output.completion
            if not (reply := said and await in_thread(_episodes[state.uuid].say, said)):
                return state
            state.messages.append(ChatMessageUser(content=reply))

    return solve


@scorer(metrics=[mean(), stderr()])
def reward() -> Scorer:
    """Scores a sample with its run's reward, or leaves it unscored if the fault was not the model's."""

    async def score(state: TaskState, target: Target) -> Score:
        if state.uuid not in _episodes:
            raise BadInput("a sample is scored only while it runs; to grade it again, use `soundstage grade RUN`")
        ending, cause = _ending(state)
        answer = "" if ending else without_reasoning(state.output.completion)
        said = [dict(it) for it in await messages_to_openai(state.messages)]
        rollout = await in_thread(_episodes[state.uuid].finish, answer, ending=ending, cause=cause, transcript=said)
        if rollout.verdict is None:
            return Score.unscored(answer=answer, explanation=rollout.error, metadata=metadata(rollout))
        explanation = "\n".join(rollout.verdict.failures) or None
        return Score(value=rollout.verdict.reward, answer=answer, explanation=explanation, metadata=metadata(rollout))

    return score


def _ending(state: TaskState) -> tuple[Ending | None, str | None]:
    for event in reversed(transcript().events):
        if event.event == "sample_limit":
            return _LIMITS.get(event.type, "turn_limit"), event.message
        if event.event == "model":
            if event.error and not _STOP_REASONS.get(event.output.stop_reason if event.output.choices else ""):
                return "provider_error", event.error
            break
    reason = state.output.stop_reason if state.output.choices else ""
    return (_STOP_REASONS[reason], f"the model stopped for {reason}") if reason in _STOP_REASONS else (None, None)


async def _close(state: TaskState) -> None:
    if episode := _episodes.pop(state.uuid, None):
        ending, cause = _ending(state)

        def close() -> None:
            if ending == "provider_error":
                episode.finish(ending=ending, cause=cause)
            episode.close()

        await to_the_end(close)
