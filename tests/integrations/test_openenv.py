import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import pytest
import uvicorn
from openenv.core import GenericEnvClient

from soundstage import BadInput
from soundstage.integrations.openenv import create_app
from soundstage.integrations.suites import shared_stage
from tests.integrations.episodes import POST, TITLE, run_trainer_sample, write_suite
from tests.support import endings
from tests.support.asking import posting, write_task
from tests.support.model_server import tool_call
from tests.support.processes import free_port


@contextmanager
def serving(suite, **options):
    server = uvicorn.Server(uvicorn.Config(create_app(suite, **options), port=free_port(), log_level="critical"))
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        while not server.started and thread.is_alive():
            time.sleep(0.01)
        yield f"http://127.0.0.1:{server.config.port}"
    finally:
        server.should_exit = True
        thread.join()


def client(url):
    return GenericEnvClient(base_url=url).sync()


def test_sessions_run_side_by_side_each_with_its_seed(tmp_path):
    together = threading.Barrier(4, timeout=60)

    def play(seed):
        with client(url) as env:
            opening = env.reset(seed=seed).observation
            together.wait()
            posted = env.step(tool_call("execute_bash", code=POST))
            together.wait()
            assert (posted.done, posted.reward) == (False, 0) and TITLE not in str(opening)
            assert '"ok":true' in posted.observation["messages"][0]["content"]
            last = env.step({"role": "assistant", "content": "pear"})
            assert last.done and env.state()["step_count"] == 2
            return opening["messages"][-1]["content"], last.reward

    with serving(write_suite(tmp_path / "suite", "good", "half"), seeds=2) as url, ThreadPoolExecutor(4) as pool:
        played = list(pool.map(play, range(4)))
    assert played == [("good apple", 0.5), ("half apple", 0.5), ("good pear", 1), ("half pear", 1)]
    assert shared_stage(None).environments() == []


def test_a_scripted_user_bad_calls_and_a_second_reset_on_a_shared_server(tmp_path, server):
    with serving(write_task(tmp_path), tools="api", url=server.url) as url, client(url) as env:
        env.reset()
        assert len(env.reset(task="ask", seed=1).observation["tools"]) == 2
        assert env.step({"content": "What is the password?"}).observation["messages"][0]["content"] == "It is medlar"
        assert "no tool" in env.step({"tool_calls": [7]}).observation["messages"][0]["content"]
        env.step(tool_call("call_api", **posting("medlar")))
        assert env.step({"content": "Done"}).reward == 1
        assert shared_stage(server.url).environments() == []


def test_bad_input_is_named(tmp_path):
    with pytest.raises(BadInput, match="seedz"):
        create_app(seedz=2)
    with serving(write_task(tmp_path), tools="api") as url, client(url) as env:
        for call, said in (
            (lambda: env.step({"content": "Hello"}), "reset first"),
            (lambda: env.reset(task="/etc/task.yaml"), "unknown task"),
            (lambda: (env.reset(), env.step({"tool": "call_api"})), "tool_calls"),
        ):
            with pytest.raises(RuntimeError, match=said):
                call()
        assert httpx.get(f"{url}/schema").json()["action"]["properties"].keys() >= {"content", "tool_calls"}


@pytest.mark.parametrize("case", endings.WITHOUT_A_PROVIDER, ids=lambda case: case.name)
def test_an_ending_has_the_verdict_that_it_has_everywhere(case, tmp_path):
    endings.prepare(case, shared_stage(None))
    with serving(endings.write_task(tmp_path / "suite"), max_turns=2) as url, client(url) as env:
        env.reset()
        _, last = (env.step({"content": it} if isinstance(it, str) else it) for it in endings.conversation(case))
    assert (last.done, last.reward, endings.stored(shared_stage(None))) == (True, case.reward, case.expected)
    assert last.observation["metadata"]["scored"] == (case.reward is not None)


def test_the_samples_in_the_docs(tmp_path):
    assert run_trainer_sample("OpenEnv", tmp_path).split()[-2:] == ["True", "0.0"]
