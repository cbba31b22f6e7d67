"""What the agents that call a model share: their limits, their endings and what they spend."""

import hashlib
import json
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, TypeVar

from soundstage.bench.agents import Confinement, Spending
from soundstage.client.chat import Chat, ContextFull, Model, OutOfTime, Reply, Usage
from soundstage.episodes.episode import MAX_TURNS, Episode
from soundstage.executors import COMMAND_SECONDS, MAX_OUTPUT

Number = TypeVar("Number", int, float)


class Docs(StrEnum):
    NONE = "none"
    RELEVANT = "relevant"
    ALL = "all"


@dataclass(frozen=True)
class ModelAgent(ABC):
    model: Model
    confinement: Confinement = field(default_factory=Confinement)
    docs: Docs = Docs.NONE
    summaries: dict[str, str] = field(default_factory=dict)  # of each service's API
    max_turns: int = MAX_TURNS
    command_seconds: float = COMMAND_SECONDS
    max_output: int = MAX_OUTPUT

    @property
    def options(self) -> dict[str, Any]:
        digest = hashlib.sha256(json.dumps(self.summaries).encode()).hexdigest()[:12]
        return {
            "model": self.model.name,
            "base_url": self.model.public_url,
            "parameters": self.model.parameters,
            "docs": self.docs,
            "docs_digest": digest if self.summaries else None,
            "max_turns": self.max_turns,
            "command_timeout": self.command_seconds,
            "max_output": self.max_output,
            **self.confinement.options,
        }

    def act(self, episode: Episode) -> Spending:
        spending, own = Spending(turns=0), [it for it in episode.env.info.users if it in self.summaries]
        wanted = {Docs.NONE: [], Docs.RELEVANT: own, Docs.ALL: list(self.summaries)}[self.docs]
        # The model's code runs elsewhere, so a crash here is ours.
        with episode._acting(on_a_crash="platform_error"):
            episode.messages[0]["content"] = "\n\n".join(
                (self._open(episode), *map(self.summaries.__getitem__, wanted))
            )
            try:
                with Chat(self.model, self.confinement.timeout, episode.tools) as chat:
                    self._converse(episode, chat, spending)
            except OutOfTime:
                episode._stop("timed_out")
            except ContextFull as error:
                episode._stop("turn_limit", f"the model's context is full; {error}")
        return spending

    @abstractmethod
    def _open(self, episode: Episode) -> str:
        """Give the episode its tools. Gives the model's instructions."""

    @abstractmethod
    def _take_turn(self, episode: Episode, chat: Chat, reply: Reply) -> bool:
        """Act on the reply, and add to the messages. Gives whether the model is to go on."""

    def _converse(self, episode: Episode, chat: Chat, spending: Spending) -> None:
        for turn in range(1, self.max_turns + 1):
            reply = chat.complete(episode.messages)
            spending.turns = turn
            _count(reply.usage, spending)
            if not self._take_turn(episode, chat, reply):
                return
            if chat.seconds_left <= 0:
                raise OutOfTime
        episode._stop("turn_limit")


def _count(usage: Usage, spending: Spending) -> None:
    spending.input_tokens = _add(spending.input_tokens, usage.prompt_tokens)
    spending.output_tokens = _add(spending.output_tokens, usage.completion_tokens)
    spending.cost = _add(spending.cost, usage.cost)


def _add(total: Number | None, more: Number | None) -> Number | None:
    return total if more is None else (total or 0) + more
