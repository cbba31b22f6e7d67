"""A server's memory and open files over many episodes. ENDURANCE_REQUESTS sets another length."""

import os
import time
from collections import deque
from contextlib import ExitStack, closing

import psutil

from soundstage import Soundstage
from tests.benchmarks.harness import Figure, KeptAlive
from tests.support.calls import HOUR
from tests.support.clients import trusting
from tests.support.processes import serving

REQUESTS = int(os.environ.get("ENDURANCE_REQUESTS", "100000"))
WARM_UP = 5000  # requests, in which caches and pools fill
OPEN_AT_ONCE = 20
ROUNDS = 6  # of two calls on each host's connection
SPEC = {"assertions": [{"diff_type": "added", "entity": "slack.messages", "expected_count": ROUNDS}]}


def calls(word):
    """By host. No two episodes send the same text, so that a cache without a bound shows."""
    label = f'mutation {{ issueLabelCreate(input: {{name: "{word}"}}) {{ success }} }}'
    return {
        "slack.com": [
            ("POST", "/api/chat.postMessage", {"channel": "C0INCIDENT1", "text": word}),
            ("GET", "/api/conversations.history?channel=C0INCIDENT1&limit=3"),
        ],
        "api.linear.app": [("POST", "/graphql", {"query": it}) for it in (label, "{ viewer { id } }")],
        "www.googleapis.com": [
            ("POST", "/calendar/v3/calendars/primary/events", {"summary": word, **HOUR}),
            ("GET", "/calendar/v3/calendars/primary"),
        ],
        "api.box.com": [("GET", f"/2.0/search?query={word}"), ("GET", "/2.0/folders/0/items")],
    }


def episode(env):
    """Gives the number of requests sent to replicas."""
    sent, trust = 0, trusting(env.ca_certificate)
    with ExitStack() as stack:
        connections = {host: stack.enter_context(closing(KeptAlive(env.proxy_url, trust, host))) for host in calls("")}
        for number in range(ROUNDS):
            for host, requests in calls(f"{env.id}x{number}").items():
                for request in requests:
                    connections[host].send(*request)
                    sent += 1
    assert env.grade(SPEC).passed
    return sent


def usage(process):
    time.sleep(0.5)  # for the server to see the last connections close
    return process.memory_info().rss / 2**20, process.num_fds()


def figures(bench):
    # A server of its own, whose memory no other benchmark has grown.
    with serving(bench.folder / "endurance") as server, Soundstage(server.url) as stage:
        process, held = psutil.Process(server.process.pid), deque()

        def work(requests):
            episodes = 0
            while requests > 0:
                held.append(stage.environment("company"))
                requests -= episode(held[-1])
                episodes += 1
                if len(held) > OPEN_AT_ONCE:
                    held.popleft().delete()
            return episodes

        work(WARM_UP)
        memory, files = usage(process)
        episodes = work(REQUESTS)
        memory_after, files_after = usage(process)
    name = f"after {REQUESTS:,} requests in {episodes:,} environments"
    measured = f"{memory_after:.0f} MiB against {memory:.0f} MiB"
    yield Figure(f"Memory {name}", measured, memory_after / memory, 1.1, "times that after the warm-up")
    yield Figure(f"Open files {name}", f"{files_after} against {files}", files_after - files, 0, "more")
