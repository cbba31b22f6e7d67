"""A trajectory as a line of chat messages, or of the Agent Trajectory Interchange Format (ATIF)."""

import json
from importlib.metadata import version
from typing import Any

from soundstage.bench.transcripts.sources import Trajectory
from soundstage.client.chat import text_of
from soundstage.episodes.conversation import Message

ATIF_VERSION = "ATIF-v1.6"  # the oldest that has all of our fields, so that older readers take it

_SOURCES = {"user": "user", "assistant": "agent"}
_TOTALS = {"input_tokens": "total_prompt_tokens", "output_tokens": "total_completion_tokens", "cost": "total_cost_usd"}


def as_messages(trajectory: Trajectory) -> dict[str, Any]:
    return {"messages": trajectory.messages, "tools": trajectory.tools, **trajectory.facts}


def as_atif(trajectory: Trajectory) -> dict[str, Any]:
    steps: list[dict[str, Any]] = []
    for message in trajectory.messages:
        if message.get("role") == "tool" and steps:
            _observe(steps[-1], message)
        else:
            steps.append({"step_id": len(steps) + 1, **_step(message)})
    agent = {"name": f"soundstage-{trajectory.agent}", "version": version("soundstage")}
    totals = {_TOTALS[name]: it for name, it in trajectory.spent.items()}
    return {
        "schema_version": ATIF_VERSION,
        "session_id": trajectory.facts["run_id"],
        "agent": _known(**agent, model_name=trajectory.model, tool_definitions=trajectory.tools or None),
        "steps": steps,
        "final_metrics": _known(**totals, total_steps=len(steps)),
        "extra": trajectory.facts,
    }


def _step(message: Message) -> dict[str, Any]:
    step = {"source": _SOURCES.get(str(message.get("role")), "system"), "message": text_of(message.get("content"))}
    if step["source"] != "agent":
        return step
    calls = [
        {
            "tool_call_id": it["id"],
            "function_name": it["function"]["name"],
            "arguments": json.loads(it["function"]["arguments"]),
        }
        for it in message.get("tool_calls", ())
    ]
    reasoning = text_of(message.get("reasoning_content") or message.get("reasoning"))
    return _known(**step, reasoning_content=reasoning or None, tool_calls=calls or None)


def _observe(step: dict[str, Any], result: Message) -> None:
    call_ids = [it["tool_call_id"] for it in step.get("tool_calls", ())]
    call_id = result["tool_call_id"] if result.get("tool_call_id") in call_ids else None
    found = _known(source_call_id=call_id, content=text_of(result.get("content")))
    step.setdefault("observation", {"results": []})["results"].append(found)


def _known(**fields: Any) -> dict[str, Any]:
    return {name: it for name, it in fields.items() if it is not None}
