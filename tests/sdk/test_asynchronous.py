"""The async SDK equals the blocking one, and leaves nothing behind when it is cancelled."""

import asyncio
import itertools
import uuid

import psutil
import pytest

from soundstage import AsyncSoundstage, BadInput
from tests.support import endings


def public(thing):
    return {name for name in dir(thing) if not name.startswith("_")} - {"sync"}


def running(command):
    return [it for it in psutil.process_iter(["cmdline"]) if it.info["cmdline"] == command]


def on_a_stage(main, home):
    async def run():
        async with AsyncSoundstage(home=home) as stage:
            await main(stage)
            assert await stage.environments() == []

    asyncio.run(asyncio.wait_for(run(), 120))


def test_each_twin_has_the_same_names(tmp_path):
    async def main(stage):
        async with stage.episode(endings.write_task(tmp_path)) as episode, episode.env.spawn(["sleep", "60"]) as bot:
            env = episode.env
            for twin in stage, episode, env, bot, env.current_run, env.clock, env.as_user("priya"):
                assert public(twin) == public(twin.sync)
            await env.as_user("priya").call("slack", "chat.postMessage", channel="#general", text="Hi")
            assert await env.clock.advance("1h") == await env.clock.now
            assert (await env.current_run.summary()).status == "running"

    on_a_stage(main, tmp_path / "home")


def test_cancelling_at_any_moment_leaks_no_environment(tmp_path):
    async def main(stage):
        async def hold():
            async with stage.environment("company/slack") as env, env.fork():
                await asyncio.sleep(60)

        for moment in range(30):
            holding = asyncio.create_task(hold())
            await asyncio.sleep(moment / 2000)
            holding.cancel()
            with pytest.raises(asyncio.CancelledError):
                await holding

    on_a_stage(main, tmp_path)


@pytest.mark.parametrize("as_command", [True, False])
def test_cancelling_rollouts_kills_their_commands(tmp_path, as_command):
    sleep = ["sleep", f"100.{uuid.uuid4().int % 10**9}"]

    async def main(stage):
        agent = sleep if as_command else lambda env: env.run(sleep)
        group = asyncio.create_task(stage.rollouts(endings.write_task(tmp_path), agent, 6, jobs=2))
        while len(running(sleep)) < 2:
            await asyncio.sleep(0.05)
        group.cancel()
        with pytest.raises(asyncio.CancelledError):
            await group
        assert ([it.ending for it in await stage.runs()], running(sleep)) == (["cancelled"] * 2, [])

    on_a_stage(main, tmp_path / "home")


@pytest.mark.parametrize("is_async", [True, False])
def test_no_rollout_starts_after_an_error(tmp_path, is_async):
    turns = itertools.count()

    def agent(env):
        """The async twin's `run` gives something to await."""
        if next(turns):
            raise BadInput("a fault of set-up")
        return env.run(["sleep", "600"])

    async def main(stage):
        task = endings.write_task(tmp_path)
        with pytest.raises(BadInput, match="set-up"):
            await stage.rollouts(task, agent, 20, jobs=2) if is_async else stage.sync.rollouts(task, agent, 20, jobs=2)
        assert len(await stage.runs()) == 2

    on_a_stage(main, tmp_path / "home")
