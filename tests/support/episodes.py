"""Replays the episodes of ../shared through the proxy."""

import json
import re
from dataclasses import dataclass
from functools import reduce

import pytest

from soundstage import Run, Verdict
from tests.support.clients import http_client
from tests.support.paths import SHARED
from tests.support.services import SERVICES


@dataclass
class Outcome:
    verdict: Verdict
    missing_facts: list
    run: Run


def read_episodes(name):
    path = SHARED / "episodes" / f"{name}.jsonl"
    episodes = map(json.loads, path.read_bytes().splitlines()) if path.exists() else []
    return [episode for episode in episodes if episode["service"] in SERVICES]


def as_parameters(episodes):
    """Without the reference data one stand-in remains, so that the `shared` fixture says why it is skipped."""
    return [pytest.param(episode, id=episode["id"]) for episode in episodes] or [None]


def expected_grade(episode):
    verdict = episode.get("expected_verdict", episode["peer_verdict"])
    return verdict["passed"], verdict["score"]["passed"], verdict["score"]["total"]


def grade_of(verdict):
    return verdict.passed, verdict.score.passed, verdict.score.total


def replay(stage, episode):
    captured, missing = {}, []

    def fill(text):
        return re.sub(r"\$\{(\w+)\}", lambda name: str(captured.get(name[1], name[0])), text)

    with (
        stage.environment(episode["template"], task=episode["task_id"], user=episode["user"]) as env,
        http_client(env, follow_redirects=True) as client,
    ):
        for step in episode["steps"]:
            headers = {name: fill(value) for name, value in step["headers"].items()}
            body = fill(step["body"]).encode() if step["body"] else None
            reply = client.request(step["method"], fill(step["url"]), headers=headers, content=body)
            captured.update(_captures(step.get("capture", {}), reply))
            missing += [
                (step["url"], fact, reply.text[:500]) for fact in step.get("expect", ()) if fill(fact) not in reply.text
            ]
        return Outcome(env.grade(), missing, env.current_run)


def _captures(paths, reply):
    for name, path in paths.items():
        try:
            yield name, reduce(lambda value, key: value[key], path, reply.json())
        except (LookupError, TypeError, ValueError):
            continue  # later steps then send the bare name, and fail as the agent's would have
