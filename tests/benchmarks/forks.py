import subprocess
import time

from tests.benchmarks.harness import Figure
from tests.support.calls import SLACK, post
from tests.support.processes import SOUNDSTAGE, cli, started

LONG_RUN = 10_000


def figures(bench):
    with bench.embedded.environment("company/slack") as env:
        for number in range(LONG_RUN // 2):
            post(env, f"message {number}")
        for _ in range(LONG_RUN // 2):
            env.request("GET", f"{SLACK}/conversations.info?channel=C0INCIDENT1")
        # The fork is rebuilt at once, so it is ready for its first request.
        name = "Fork at step 50, all writes"
        yield bench.against_baseline(name, lambda: env.fork(at_step=50).delete(), 5, repeats=10)

    run = env.current_run.id, "--home", bench.folder
    start = time.perf_counter()
    assert cli("show", *run).returncode == 0
    yield Figure(f"`show` of {LONG_RUN:,} steps", "half of them writes", time.perf_counter() - start, 5, "seconds")
    start = time.perf_counter()
    with started([*SOUNDSTAGE, "inspect", *run, "--no-browser"], stdout=subprocess.PIPE) as process:
        assert "http://" in process.stdout.readline()
        seconds = time.perf_counter() - start
    yield Figure(f"`inspect` of {LONG_RUN:,} steps", "until it serves", seconds, 15, "seconds")
