"""Groups of rollouts, the async SDK and typed errors."""

import asyncio
import json
import tracemalloc

import pytest

import soundstage
from soundstage import AsyncSoundstage, BadInput, KeyRefused, MissingExtra, Soundstage, Unreachable
from soundstage.client.extras import needing
from tests.support.calls import SLACK, post
from tests.support.listeners import listener
from tests.support.processes import free_port, serving

HELLO = {"channel": "C0INCIDENT1", "text": "hello"}


@pytest.fixture
def task(tmp_path):
    posted = {"diff_type": "added", "entity": "messages", "where": {"message_text": "hello"}}
    document = {"prompt": "Say ${word}", "vars": {"word": ["a", "b"]}, "templates": ["company/slack"]}
    (tmp_path / "task.json").write_text(json.dumps({**document, "assertions": [posted], "answer": "${word}"}))
    return tmp_path / "task.json"


def test_a_group_starts_alike_and_each_rollout_is_graded_alone(stage, task):
    turns, stamps = iter(range(4)), []

    def agent(env):
        turn = next(turns)
        stamps.append(post(env, "hello")["ts"])
        if turn == 2:
            raise ValueError("the model hung up")
        if turn == 3:
            env.request("POST", f"{SLACK}/calls.add")
        return env.prompt[-1] if turn else "wrong"

    group = stage.rollouts(task, agent, 4, seed=1, jobs=1)
    assert [(it.reward, it.answer, len(it.gaps)) for it in group] == [
        (0.5, "wrong", 0),
        (1, "b", 0),
        (0.5, None, 0),
        (1, "b", 1),
    ]
    assert ("the model hung up" in group[2].error, len(set(stamps))) == (True, 1)


def test_a_command_is_an_agent_too(stage, task):
    group = stage.rollouts(task, ["sh", "-c", "echo a; exit 3"], 2, sealed=False)
    assert [(it.reward, it.error) for it in group] == [(0.5, "the command exited with 3")] * 2
    with pytest.raises(BadInput, match="cannot run no-such-program"):
        stage.rollouts(task, ["no-such-program"], 2, sealed=False)


def test_a_command_that_prints_without_end_takes_little_memory(stage, task):
    flood = "yes '' | head -c 30000000"
    tracemalloc.start()
    (rollout,) = stage.rollouts(
        task, ["sh", "-c", f"{flood}; {flood} >&2; echo a; echo why >&2; exit 3"], 1, sealed=False
    )
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (rollout.reward, rollout.error.split()[-1], peak < 25_000_000) == (0.5, "why", True)


def test_a_wait_that_runs_out_ends_one_rollout_and_not_its_group(stage, task):
    group = stage.rollouts(task, lambda env: env.spawn(["sleep", "60"], sealed=False).wait(0.01), 2)
    assert ["TimedOut" in it.error for it in group] == [True, True]


@pytest.mark.parametrize("is_remote", [False, True])
def test_the_async_sdk_embedded_and_remote(server, task, is_remote):
    everyone = asyncio.Barrier(10)

    async def agent(env):
        await everyone.wait()  # passes only if they run side by side
        await env.request("POST", f"{SLACK}/chat.postMessage", json=HELLO)
        return "a"

    async def main():
        async with AsyncSoundstage(server.url if is_remote else None) as stage:
            group = await stage.rollouts(task, agent, 10)
            async with stage.fork(group[0].run_id, at_step=0) as fork:
                assert ((await fork.diff()).inserts, (await fork.grade()).reward) == ([], 0)
            assert fork.id not in [it.environment_id for it in await stage.environments()]
            return [it.reward for it in group], len(await (await stage.find_run(group[0].run_id)).steps())

    assert asyncio.run(asyncio.wait_for(main(), 60)) == ([1] * 10, 1)


def test_errors_are_typed_and_name_their_cause(tmp_path):
    with listener() as other:
        for url in (f"http://127.0.0.1:{free_port()}", f"http://127.0.0.1:{other.server_port}", "localhost:1"):
            with Soundstage(url) as stage, pytest.raises(Unreachable, match=url):
                stage.templates()
    keyed = serving(tmp_path, variables={"SOUNDSTAGE_API_KEY": "sesame"})
    with keyed as server, Soundstage(server.url, "no") as stage, pytest.raises(KeyRefused, match="wrong API key"):
        stage.templates()
    with pytest.raises(MissingExtra, match=r"no_such_package.*\[more\]"), needing("more"):
        __import__("no_such_package")


def test_every_public_name_can_be_imported():
    assert [getattr(soundstage, name).__name__ for name in soundstage.__all__] == soundstage.__all__
