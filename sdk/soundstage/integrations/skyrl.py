"""Any suite as a dataset and a text environment for SkyRL."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Mapping
from statistics import fmean
from typing import Any

from soundstage.client.extras import needing
from soundstage.client.reasoning import without_reasoning
from soundstage.episodes.conversation import Message
from soundstage.episodes.episode import Episode
from soundstage.episodes.result import Rollout
from soundstage.episodes.tools import read_arguments
from soundstage.integrations.suites import Selection, Setup, metadata
from soundstage_replicas.errors import BadInput, Unscored

with needing("skyrl"):
    from skyrl_gym.envs import registration
    from skyrl_gym.envs.base_text_env import BaseTextEnv

ENV_ID = "soundstage"

_IS_WATCHED = "soundstage_leaves_out_unscored"
_CALL = re.compile(r"<tool_call>(.*?)(?:</tool_call>|\Z)", re.DOTALL)
_WHOLE_CALL = re.compile(r"<tool_call>((?:(?!<tool_call>).)*?)</tool_call>", re.DOTALL)
_HOW_TO_CALL = """\
These are your tools:
<tools>
{tools}
</tools>
Call one like this, and wait for its <tool_response>:
<tool_call>
{{"name": "the tool's name", "arguments": {{"an argument": "its value"}}}}
</tool_call>"""


def dataset(suite: str = "company", **options: Any) -> list[dict[str, Any]]:
    """A row for each seed of each task of a `suite`, to be saved as Parquet or JSON. The `options` choose them."""
    selection = Selection.parse({"suite": suite, **options})
    return [
        {"prompt": [{"role": "user", "content": it.task.prompt}], "env_class": ENV_ID, **selection.row(it)}
        for it in selection.problems()
    ]


def register(**options: Any) -> None:
    """Call it where SkyRL makes its environments. The `options` say how each episode is opened."""
    Setup.parse(options)
    registration.registry.pop(ENV_ID, None)
    registration.register(ENV_ID, entry_point=f"{__name__}:SoundstageEnv", kwargs={"options": options})


class SoundstageEnv(BaseTextEnv):
    def __init__(
        self, env_config: Mapping[str, Any] | None, extras: Mapping[str, Any], options: Mapping[str, Any] | None = None
    ) -> None:
        """`extras` is the dataset's row, with the generator's `max_turns`."""
        super().__init__()
        if missing := {"suite", "task", "seed"} - extras.keys():
            raise BadInput(f"the row has no {min(missing)}: make the dataset with {__name__}.dataset")
        limit = {"max_turns": extras["max_turns"]} if "max_turns" in extras else {}
        self._setup = Setup.parse({**limit, **(options or {}), **(env_config or {})})
        self._row, self.max_turns = extras, self._setup.max_turns
        self._episode: Episode | None = None
        self._rollout: Rollout | None = None

    def init(self, prompt: list[Message]) -> tuple[list[Message], dict[str, Any]]:
        """The row's `prompt` only stands for the real one, which has this seed's values."""
        self.close()
        self._episode = episode = self._setup.open(self._row["suite"], self._row["task"], self._row["seed"])
        system, user = episode.messages
        how = _HOW_TO_CALL.format(tools="\n".join(map(json.dumps, episode.tools)))
        return [{"role": "system", "content": f"{system['content']}\n\n{how}"}, dict(user)], {}

    def step(self, action: str) -> dict[str, Any]:
        if self._episode is None:
            raise BadInput("no episode is open: call init first")
        replies, self._rollout = self._setup.play(self._episode, _as_message(action, self._episode))
        self.turns = self._episode.turns
        if self._rollout:
            reward = self._reward(self._rollout)
            return {"observations": [], "reward": reward, "done": True, "metadata": metadata(self._rollout)}
        observation = {"role": "user", "content": "\n".join(map(_as_text, replies))}
        return {"observations": [observation], "reward": 0.0, "done": False, "metadata": {}}

    def _reward(self, rollout: Rollout) -> float:
        if rollout.reward is not None:
            return rollout.reward
        if self._row.get(_IS_WATCHED):
            return math.nan
        raise Unscored(
            f"run {rollout.run_id} is not scored: {rollout.error}. SkyRL would train on it as a failure; "
            "to go on without such runs, wrap its generator in WithoutUnscored"
        )

    def get_metrics(self) -> dict[str, Any]:
        if self._rollout is None:
            return {}
        return {"scored": self._rollout.scored, **({"passed": self._rollout.passed} if self._rollout.scored else {})}

    def close(self) -> None:
        if self._episode:
            self._episode.close()


def _as_message(text: str, episode: Episode) -> Message:
    """A call that is no JSON goes to the first tool, whose error says what is wrong with it."""
    said, first = without_reasoning(_WHOLE_CALL.sub(_escaped, text)), episode.tools[0]["function"]["name"]
    calls = [_parsed(it) or {"name": first, "arguments": it} for it in _CALL.findall(said)]
    return {"content": _CALL.sub("", said).strip(), "tool_calls": calls}


def _escaped(call: re.Match[str]) -> str:
    """So that a tag in its arguments is not taken for one around reasoning."""
    parsed = _parsed(call[1])
    return "<tool_call>{}</tool_call>".format(json.dumps(parsed).replace("<", "\\u003c")) if parsed else call[0]


def _parsed(text: str) -> dict[str, Any] | None:
    try:
        return read_arguments(text)
    except BadInput:
        return None


def _as_text(reply: Message) -> str:
    return f"<tool_response>\n{reply['content']}\n</tool_response>" if reply["role"] == "tool" else reply["content"]


class WithoutUnscored:
    """Wraps SkyRL's `generator`. A run that is not scored gets no loss, and the mean reward of its group's others."""

    def __init__(self, generator: Any) -> None:
        self._generator = generator

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self).get("_generator"), name)

    async def generate(self, input_batch: Mapping[str, Any], *args: Any, **options: Any) -> Any:
        rows = [{**it, _IS_WATCHED: True} for it in input_batch["env_extras"]]
        output = await self._generator.generate({**input_batch, "env_extras": rows}, *args, **options)
        if len(output["rewards"]) != len(rows):
            raise BadInput("WithoutUnscored needs one trajectory for each row, so it cannot train step by step")
        groups = defaultdict(list)
        for index, row in enumerate(rows):
            groups[row.get("suite"), row.get("task"), row.get("seed")].append(index)
        for group in groups.values():
            _leave_out(group, output["rewards"], output["loss_masks"])
        return output


def _leave_out(group: list[int], rewards: list[Any], loss_masks: list[list[int]]) -> None:
    """A reward is a number, or one for each token."""
    totals = {index: sum(it) if isinstance(it := rewards[index], list) else it for index in group}
    mean = fmean([it for it in totals.values() if not math.isnan(it)] or [0])
    for index in (index for index, it in totals.items() if math.isnan(it)):
        own = rewards[index]
        rewards[index] = [mean if math.isnan(it) else it for it in own] if isinstance(own, list) else mean
        loss_masks[index] = [0] * len(loss_masks[index])
