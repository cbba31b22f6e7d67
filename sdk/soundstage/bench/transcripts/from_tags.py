"""A conversation of the react agent's, with tool calls in the place of its tags."""

import re
from collections.abc import Sequence

from soundstage.bench.prompts import CUT_OFF, REMINDER
from soundstage.bench.react import tagged
from soundstage.episodes.conversation import Message
from soundstage.episodes.tools import BASH, bash_schema
from soundstage_proxy.control.messages.runs import Transcript

_ABOUT_TAGS = re.compile(r"<(?:thinking|action|observation)>|one of two forms")
_OBSERVATION = re.compile(r"<observation>\n(.*)\n</observation>", re.DOTALL)
_THINKING = re.compile(r"<thinking>(.*?)</thinking>", re.DOTALL)


def is_in_tags(said: Transcript) -> bool:
    first = said.messages[0] if said.messages else {}
    return not said.tools and first.get("role") == "system" and "<action>one bash command" in str(first.get("content"))


def from_tags(written: Sequence[Message]) -> Transcript:
    """A turn that only earned a reminder is left out."""
    system, user, *turns = written
    instructions = "\n\n".join(it for it in system["content"].split("\n\n") if not _ABOUT_TAGS.search(it))
    messages = [{"role": "system", "content": instructions}, user]
    responses: list[str | None] = [*(it["content"] for it in turns[1::2]), None]
    for said, response in zip(turns[::2], responses, strict=False):
        if response not in (REMINDER, CUT_OFF):
            messages += _turn(said["content"], response)
    return Transcript(messages=messages, tools=[bash_schema()])


def _turn(text: str, response: str | None) -> list[Message]:
    thought = _THINKING.search(text)
    said: Message = {"role": "assistant", **({"reasoning_content": thought[1].strip()} if thought else {})}
    if action := tagged("action", text):
        seen = _OBSERVATION.fullmatch(response or "")
        result = [{"role": "tool", "content": seen[1]}] if seen else []
        return [{**said, "tool_calls": [{"name": BASH, "arguments": {"code": action}}]}, *result]
    reply = [{"role": "user", "content": response}] if response else []
    return [{**said, "content": tagged("done", text) or ""}, *reply]
