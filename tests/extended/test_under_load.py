"""A server with capped memory and CPU time, against clients that are too large, too slow or too greedy."""

import base64
import resource
import socket
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from soundstage import Soundstage
from tests.support import heavy
from tests.support.calls import SLACK, post
from tests.support.clients import http_client
from tests.support.processes import serving

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's prlimit")]

MEMORY_BYTES = 1024 * heavy.MIB
CPU_SECONDS = 10  # for each test: past it the kernel ends the server


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("capped")) as server:
        resource.prlimit(server.process.pid, resource.RLIMIT_CORE, (0, 0))
        resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
        yield server


@pytest.fixture
def env(capped):
    with Soundstage(capped.url) as stage, stage.environment("company") as made:
        ticks = Path(f"/proc/{capped.process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        used = sum(map(int, ticks)) // 100
        resource.prlimit(capped.process.pid, resource.RLIMIT_CPU, (used + CPU_SECONDS, resource.RLIM_INFINITY))
        yield made


@pytest.fixture
def http(env):
    with http_client(env) as client:
        client.timeout = 60
        yield client


def check_served(http):
    assert http.get(f"{SLACK}/auth.test").json()["ok"]


@pytest.mark.parametrize("name", heavy.PAST_A_LIMIT)
def test_past_a_limit_comes_a_refusal(http, name):
    make, refusal = heavy.PAST_A_LIMIT[name]
    assert refusal in http.request(**make()).text
    check_served(http)


@pytest.mark.parametrize("name", heavy.WITHIN_THE_LIMITS)
def test_the_dearest_requests_fit_under_the_caps(http, name):
    reply = http.request(**heavy.WITHIN_THE_LIMITS[name]())
    assert reply.status_code < 500 and "internal_error" not in reply.text


def test_a_slow_regex_is_stopped(env):
    verdict = env.grade({"answer": {"not_regex": r"^((a|aa)+)c?\1b$"}}, answer="a" * 81 + "b")
    assert not verdict.passed and "ran past the limit" in verdict.failures[0]


@contextmanager
def raw_client(door, capped, env, method, *headers):
    """A socket, and the head of a request for Slack to send on it."""
    if door == "proxy":
        proxy = urlsplit(env.proxy_url)
        secret = base64.b64encode(f"{proxy.username}:{proxy.password}".encode()).decode()
        port = capped.proxy_port
        lines = [
            f"POST http://slack.com/api/{method} HTTP/1.1",
            "Host: slack.com",
            f"Proxy-Authorization: Basic {secret}",
        ]
    else:
        port = urlsplit(capped.url).port
        lines = [f"POST /api/env/{env.id}/services/slack/{method} HTTP/1.1", f"Host: 127.0.0.1:{port}"]
    with socket.create_connection(("127.0.0.1", port), timeout=30) as connection:
        yield connection, "\r\n".join([*lines, *headers, "", ""]).encode()


doors = pytest.mark.parametrize("door", ["proxy", "direct"])


@doors
def test_a_body_that_is_too_large_is_refused_before_it_is_sent(capped, env, door):
    with raw_client(door, capped, env, "auth.test", f"Content-Length: {65 * heavy.MIB}") as (connection, head):
        connection.sendall(head)
        assert connection.recv(12) == b"HTTP/1.1 413"


@doors
def test_others_are_served_between_the_bytes_of_a_slow_request(capped, env, http, door):
    headers = f"Content-Type: {heavy.FORM}", "Content-Length: 3"
    with raw_client(door, capped, env, "auth.test", *headers) as (connection, head):
        for byte in head + b"a=1":
            check_served(http)
            connection.sendall(bytes([byte]))
        assert connection.recv(12) == b"HTTP/1.1 200"


@doors
def test_others_are_served_while_pipelined_replies_go_unread(capped, env, http, door):
    post(env, "long " * 7000)
    history = "conversations.history?channel=C0INCIDENT1"
    with raw_client(door, capped, env, history, "Content-Length: 0") as (connection, head):
        connection.sendall(head * 200)
        assert connection.recv(12) == b"HTTP/1.1 200"
        for _ in range(50):
            check_served(http)
