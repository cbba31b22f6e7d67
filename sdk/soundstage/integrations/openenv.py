"""Any suite as an OpenEnv server: `uvicorn --factory soundstage.integrations.openenv:create_app`."""

import itertools
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from fastapi import FastAPI
from pydantic import ConfigDict, Field

from soundstage.client.extras import needing
from soundstage.episodes.episode import Episode
from soundstage.integrations.suites import Options, Problem, metadata
from soundstage_replicas.errors import BadInput

with needing("openenv"):
    from openenv.core import env_server

MAX_SESSIONS = 256


class SoundstageAction(env_server.Action):
    """The model's message, as OpenAI's chat completions give it. One without tool calls is said to the user."""

    model_config = ConfigDict(extra="allow")

    # Of any shape, so that the model, and not the client, is told of a bad call.
    content: Any = None
    tool_calls: Any = None


class SoundstageObservation(env_server.Observation):
    """Its reward is 0 until it is done, and then None if the run is not scored."""

    messages: list[dict[str, Any]] = Field([], description="What to add to the conversation.")
    tools: list[dict[str, Any]] = Field([], description="The model's, after a reset.")


class SoundstageEnvironment(env_server.Environment):
    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, options: Options, problems: Sequence[Problem], turns: Iterator[int]) -> None:
        super().__init__()
        self._options, self._problems, self._turns = options, problems, turns
        self._episode: Episode | None = None
        self._state = env_server.State()

    def reset(
        self, seed: int | None = None, episode_id: str | None = None, task: str | None = None
    ) -> SoundstageObservation:
        """Open a `task` with a `seed`. A seed alone picks one of the problems, and no seed takes them in turn."""
        self.close()
        if task is None:
            problem = self._problems[(next(self._turns) if seed is None else seed) % len(self._problems)]
            task, seed = problem.task.name, problem.seed
        elif all(it.task.name != task for it in self._problems):
            raise BadInput.unknown("task", task, {it.task.name for it in self._problems})
        seed = self._options.seed if seed is None else seed
        self._episode = episode = self._options.open(self._options.suite, task, seed)
        self._state = env_server.State(episode_id=episode_id or episode.env.current_run.id, task=task, seed=seed)
        return SoundstageObservation(
            messages=episode.messages, tools=episode.tools, metadata={"task": task, "seed": seed}
        )

    def step(self, action: SoundstageAction, timeout_s: float | None = None) -> SoundstageObservation:
        """Take one turn. The tools keep their own time limit, and not `timeout_s`."""
        if self._episode is None:
            raise BadInput("no episode is open: call reset first, and over a WebSocket, since HTTP keeps no state")
        message = action.model_dump(exclude={"metadata"})
        if action.model_extra and action.model_fields_set.isdisjoint({"role", "content", "tool_calls"}):
            raise BadInput("an action is the model's message, with `content` or `tool_calls`")
        replies, rollout = self._options.play(self._episode, message)
        self._state.step_count += 1
        if rollout is None:
            return SoundstageObservation(messages=replies, reward=0.0)
        return SoundstageObservation(messages=replies, done=True, reward=rollout.reward, metadata=metadata(rollout))

    @property
    def state(self) -> env_server.State:
        return self._state

    def close(self) -> None:
        episode, self._episode = self._episode, None
        if episode:
            episode.close()


def create_app(suite: str = "company", *, max_sessions: int = MAX_SESSIONS, **options: Any) -> FastAPI:
    """An app that serves a `suite` to at most `max_sessions` clients at once. It takes all of the common `options`."""
    chosen = Options.parse({"suite": suite, **options})
    factory = partial(SoundstageEnvironment, chosen, chosen.problems(), itertools.count())
    app: FastAPI = env_server.create_app(
        factory, SoundstageAction, SoundstageObservation, env_name="soundstage", max_concurrent_envs=max_sessions
    )
    return app
