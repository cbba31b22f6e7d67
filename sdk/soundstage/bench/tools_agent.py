"""A model that calls an episode's tools natively."""

from dataclasses import dataclass
from typing import Any

from soundstage.bench.model_agent import ModelAgent
from soundstage.bench.prompts import CUT_OFF, UNPARSED
from soundstage.client.chat import Chat, Reply
from soundstage.episodes import episode as episodes
from soundstage.episodes.conversation import ToolCall
from soundstage.episodes.episode import Episode


@dataclass(frozen=True)
class Tools(ModelAgent):
    kind: episodes.Tools = "shell"

    @property
    def options(self) -> dict[str, Any]:
        return {**super().options, "tools": self.kind}

    def _open(self, episode: Episode) -> str:
        for_a_shell = {"timeout": self.command_seconds, **self.confinement.access} if self.kind == "shell" else {}
        episode._give_tools(self.kind, max_output=self.max_output, **for_a_shell)
        return episodes.instructions(episode.env)

    def _take_turn(self, episode: Episode, chat: Chat, reply: Reply) -> bool:
        if reply.is_cut_off or reply.is_malformed:
            # Some providers refuse an empty message.
            episode.messages.append({"role": "assistant", "content": reply.text or "(empty)"})
            episode.messages.append({"role": "user", "content": CUT_OFF if reply.is_cut_off else UNPARSED})
            return True

        def call_tool(call: ToolCall) -> str:
            if (seconds := chat.seconds_left) <= 0:
                return "Not run: the time is up."
            if episode._shell:
                episode._shell.timeout = min(self.command_seconds, seconds)
            return self.model.without_key(episode._call_tool(call))

        return bool(episode._take_turn({**reply.more, "content": reply.text}, call_tool))
