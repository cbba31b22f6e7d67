"""The benchmark's agent: a model that takes turns with a shell."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, TypeVar

from soundstage.bench.agents import Attempt, Confinement
from soundstage.bench.chat import Chat, ContextFull, Message, Model, OutOfTime, ProviderError, Usage
from soundstage.bench.prompts import REMINDER, instructions
from soundstage.environment import Environment
from soundstage.executors import COMMAND_SECONDS, MAX_OUTPUT, BashExecutor

MAX_TURNS = 40
TRANSCRIPT = ".transcript.json"

_THINKING = re.compile(r"<(thinking|think)>.*?</\1>", re.DOTALL)

Number = TypeVar("Number", int, float)


class Docs(StrEnum):
    NONE = "none"
    RELEVANT = "relevant"
    ALL = "all"


@dataclass(frozen=True)
class React:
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

    def attempt(self, env: Environment) -> Attempt:
        attempt, messages = Attempt(answer="", turns=0), self._opening(env)
        shell = BashExecutor(env, max_output=self.max_output, **self.confinement.access)
        with shell, Chat(self.model, self.confinement.timeout) as chat:
            try:
                self._converse(chat, shell, messages, attempt)
            except OutOfTime:
                attempt.status = "timed_out"
            except ContextFull as error:
                attempt.status, attempt.error = "turn_limit", f"the model's context is full; {error}"
            except ProviderError as error:
                attempt.status, attempt.error = "provider_error", str(error)
            attempt.written = shell.written_files()
        attempt.files[TRANSCRIPT] = json.dumps(messages, indent=2, ensure_ascii=False)
        return attempt

    def _opening(self, env: Environment) -> list[Message]:
        services = list(env.info.users)
        wanted = {Docs.NONE: [], Docs.RELEVANT: services, Docs.ALL: list(self.summaries)}[self.docs]
        docs = {name: self.summaries[name] for name in wanted}
        return [
            {"role": "system", "content": instructions(env, services, docs)},
            {"role": "user", "content": env.prompt or ""},
        ]

    def _converse(self, chat: Chat, shell: BashExecutor, messages: list[Message], attempt: Attempt) -> None:
        for turn in range(1, self.max_turns + 1):
            reply, usage = chat.complete(messages)
            attempt.turns = turn
            _count(usage, attempt)
            messages.append({"role": "assistant", "content": reply or "(empty)"})  # some providers refuse an empty one
            if action := _tagged("action", reply):
                result = shell.execute(action, timeout=min(self.command_seconds, chat.seconds_left))
                response = f"<observation>\n{self.model.without_key(result.text)}\n</observation>"
            elif (answer := _tagged("done", reply)) is not None:
                attempt.answer = answer
                return
            else:
                response = REMINDER
            messages.append({"role": "user", "content": response})
            if chat.seconds_left <= 0:
                raise OutOfTime
        attempt.status = "turn_limit"


def _tagged(tag: str, reply: str) -> str | None:
    """A tag that the model only mentions while it thinks does not count."""
    found = re.search(rf"<{tag}>(.*?)</{tag}>", _THINKING.sub("", reply), re.DOTALL)
    return found[1].strip() if found else None


def _count(usage: Usage, attempt: Attempt) -> None:
    attempt.input_tokens = _add(attempt.input_tokens, usage.prompt_tokens)
    attempt.output_tokens = _add(attempt.output_tokens, usage.completion_tokens)
    attempt.cost = _add(attempt.cost, usage.cost)


def _add(total: Number | None, more: Number | None) -> Number | None:
    return total if more is None else (total or 0) + more
