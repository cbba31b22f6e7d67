"""Large templates, and many environments."""

import json
import time
from contextlib import closing

import psutil

from tests.benchmarks.episodes import EPISODES, spec
from tests.benchmarks.harness import Figure, PlainClient, against_smaller, bundled_seed
from tests.support.calls import post
from tests.support.processes import serving

IN_USE, OPEN = 1000, 10_000


def figures(bench):
    yield _grading(bench)
    with serving(bench.folder / "many") as server, closing(PlainClient(server.url)) as control:
        in_use = [_new(control) for _ in range(IN_USE)]
        start = time.perf_counter()
        for turn in range(5):  # side by side, so that none is idle for longer than the others
            for env_id in in_use:
                for service in EPISODES:
                    _call(control, env_id, service, turn)
        each = (time.perf_counter() - start) / (5 * IN_USE * len(EPISODES))
        yield _memory(server, f"{IN_USE:,} environments in use", f"a call took {each * 1000:.2f} ms")
        for _ in range(OPEN - IN_USE):
            _call(control, _new(control), "slack", 3)  # they only push the others out, so one write will do
        yield _memory(server, f"{OPEN:,} environments open", "the server's resident set")


def _new(control):
    return json.loads(control.send("POST", "/api/platform/initEnv", {"templates": ["company"]}))["environmentId"]


def _call(control, env_id, service, turn):
    method, path, body = EPISODES[service][2][turn]
    control.send(method, f"/api/env/{env_id}/services/{service}{path}", body)


def _memory(server, work, remark):
    return Figure(f"Memory with {work}", remark, psutil.Process(server.process.pid).memory_info().rss / 1e9, 1.5, "GB")


def _grading(bench):
    seed = bundled_seed("slack")
    messages = seed["tables"]["messages"]
    older = (
        f"{int(it['message_id'][:10]) - copy * 10**7}{it['message_id'][10:]}"
        for copy in range(1, 10)
        for it in messages
    )
    messages += [{**messages[0], "message_id": ts, "ts": ts, "parent_id": None} for ts in list(older)]
    environments = [bench.embedded.environment(it) for it in (bench.import_seed("large_slack", seed), "company/slack")]
    for env in environments:
        post(env, "hello")
    large, small = (lambda env=env: (env.diff(), env.grade(spec("messages"))) for env in environments)
    return against_smaller("Diff and grade, on ten times the messages", large, small, target=1.2)
