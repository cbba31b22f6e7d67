import asyncio
import json
import os
import select
import socket
import sys
import threading
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from soundstage import AsyncSoundstage, BadInput, Soundstage, SoundstageError, TimedOut
from soundstage_proxy.events import deliveries
from tests.conftest import require
from tests.support.offline import can_seal
from tests.support.processes import cli, serving
from tests.support.services import patch_api

EVENTS = "https://www.googleapis.com/calendar/v3/calendars/primary/events"
MEETING = {"start": {"dateTime": "2026-03-05T10:00:00Z"}, "end": {"dateTime": "2026-03-05T11:00:00Z"}}

# Listens on the port in argv[1], with the certificate in argv[2] if there is one, and prints what it is told.
LISTENER = """
import json, ssl, sys
from http.server import BaseHTTPRequestHandler, HTTPServer

class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        print(self.headers["x-goog-resource-state"] or json.loads(body)["event"]["text"], flush=True)
        self.send_response(200)
        self.end_headers()

server = HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler)
if sys.argv[2:]:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(sys.argv[2])
    server.socket = context.wrap_socket(server.socket, server_side=True)
server.serve_forever()
"""


@pytest.fixture(autouse=True)
def _quick_retries(monkeypatch):
    monkeypatch.setattr(deliveries, "PAUSES", [0] * len(deliveries.PAUSES))


@pytest.fixture
def env(stage):
    with stage.environment("company/slack", "company/calendar") as made:
        yield made


@pytest.fixture
def _seal():
    require(can_seal(), "needs unprivileged namespaces")


@pytest.fixture(params=[True, False], ids=["sealed", "unsealed"])
def sealed(request):
    require(not request.param or can_seal(), "needs unprivileged namespaces")
    return request.param


@contextmanager
def receiving(*statuses, headers=None, body=b""):
    """Answers with these statuses, and then with 200."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.got.append((self.headers, self.rfile.read(int(self.headers["content-length"]))))
            self.send_response(statuses[len(server.got) - 1] if len(server.got) <= len(statuses) else 200)
            for name, value in (headers or {}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.got, server.url = [], f"http://127.0.0.1:{server.server_port}/events"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture
def silent():
    """The port of a listener on the host that never answers, and a way to ask whether it was dialled."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)

        def was_dialled():
            try:
                listener.accept()[0].close()
            except BlockingIOError:
                return False
            return True

        yield listener.getsockname()[1], was_dialled


def say(env, *texts):
    for text in texts:
        env.as_user("priya").call("slack", "chat.postMessage", channel="#incidents", text=text)


def watch(env, address):
    channel = {"id": f"channel-{len(env.steps())}", "type": "web_hook", "address": address}
    env.request("POST", f"{EVENTS}/watch", json=channel).raise_for_status()


def settled(env):
    env.settle(quiet=0)
    return env.deliveries()


def texts(receiver):
    return [json.loads(body)["event"]["text"] for _, body in receiver.got]


def test_a_calendar_watcher_gets_sync_and_then_exists(env):
    with receiving() as receiver:
        env.add_receiver("calendar", receiver.url, address="https://bot.test/push")
        watch(env, "https://bot.test/push")
        env.request("POST", EVENTS, json=MEETING).raise_for_status()
        made = settled(env)
    assert [headers["x-goog-resource-state"] for headers, _ in receiver.got] == ["sync", "exists"]
    assert [(it.step, it.kind, it.outcome, it.status) for it in made] == [
        (1, "sync", "delivered", 200),
        (2, "exists", "delivered", 200),
    ]


def test_an_address_that_only_the_agent_chose_is_never_dialled(tmp_path, silent):
    port, was_dialled = silent
    with Soundstage(home=tmp_path, allow=[f"127.0.0.1:{port}"]) as stage, stage.environment("company/calendar") as env:
        env.add_receiver("calendar", f"https://127.0.0.1:{port}/named")
        watch(env, f"https://127.0.0.1:{port}/chosen")
        watch(env, f"https://bot.test:{port}/chosen")
        assert [it.outcome for it in settled(env)] == ["not_dialled"] * 2
    assert not was_dialled()


@pytest.mark.usefixtures("_seal")
@pytest.mark.parametrize(("is_allowed", "outcome"), [(False, "failed"), (True, "not_dialled")])
def test_the_loopback_of_a_sealed_command_is_not_the_hosts(env, silent, is_allowed, outcome):
    port, was_dialled = silent
    with env.spawn(["sleep", "60"], sealed=True, allow=[f"localhost:{port}"] * is_allowed):
        watch(env, f"https://127.0.0.1:{port}/")
        watch(env, f"https://localhost:{port}/")
        assert {it.outcome for it in settled(env)} == {outcome}
    assert not was_dialled()


@pytest.mark.usefixtures("_seal")
def test_a_receiver_inside_the_seal_gets_its_events(env, silent):
    port, was_dialled = silent
    env.add_receiver("slack", f"http://localhost:{port}/events", inside=True)
    bot = env.spawn([sys.executable, "-c", LISTENER, str(port)], sealed=True, capture_output=True, text=True)
    with bot, env.spawn(["sleep", "60"], sealed=True):
        bot.wait_ready(port=port)
        say(env, "one", "two")
        assert [it.outcome for it in settled(env)] == ["delivered"] * 2
    assert (bot.wait().stdout.split(), was_dialled()) == (["one", "two"], False)


@pytest.mark.usefixtures("_seal")
def test_a_certificate_is_checked_only_outside_the_seal(env, tmp_path):
    from mitmproxy.certs import CertStore

    CertStore.create_store(tmp_path, "bot", 2048)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-c", LISTENER, str(port), tmp_path / "bot-ca.pem"]
    with env.spawn(command, sealed=True, share=[tmp_path]) as inside, env.spawn(command, sealed=False) as outside:
        inside.wait_ready(port=port)
        outside.wait_ready(port=port)
        env.add_receiver("calendar", f"https://127.0.0.1:{port}/outside")
        watch(env, f"https://127.0.0.1:{port}/inside")
        assert [it.outcome for it in settled(env)] == ["delivered"]
        watch(env, f"https://127.0.0.1:{port}/outside")
        assert "CERTIFICATE_VERIFY_FAILED" in settled(env)[-1].reason


def test_retries_are_bounded_and_keep_the_order(env):
    with receiving(500, 500, 500, 500, 503) as receiver:
        env.add_receiver("slack", receiver.url)
        say(env, "lost", "late")
        made = settled(env)
    assert texts(receiver) == ["lost"] * 4 + ["late"] * 2
    assert [(it.attempt, it.status) for it in made] == [(0, 500), (1, 500), (2, 500), (3, 500), (0, 503), (1, 200)]


def test_a_redirect_and_proxy_variables_are_not_followed(env, silent, monkeypatch):
    port, was_dialled = silent
    monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{port}")
    with receiving(307, headers={"location": f"http://127.0.0.1:{port}/"}, body=b"x" * 100_000) as receiver:
        env.add_receiver("slack", receiver.url)
        say(env, "one")
        assert [it.status for it in settled(env)] == [307, 200]
    assert not was_dialled()


def test_a_slow_receiver_blocks_nothing_and_its_queue_is_bounded(env, silent, monkeypatch):
    monkeypatch.setattr(deliveries, "ATTEMPT_SECONDS", 60)
    monkeypatch.setattr(deliveries, "MAX_QUEUED", 1)
    with receiving() as receiver:
        env.add_receiver("slack", f"http://127.0.0.1:{silent[0]}/")
        say(env, "sent", "queued")
        env.add_receiver("slack", receiver.url)
        say(env, "too many")
        with pytest.raises(TimedOut, match="still pending"):
            env.settle(timeout=0.5, quiet=0)
    assert texts(receiver) == ["too many"]
    assert [(it.step, it.outcome) for it in env.deliveries()] == [(3, "dropped"), (3, "delivered")]


def test_an_attempt_has_a_time_limit(env, silent, monkeypatch):
    monkeypatch.setattr(deliveries, "ATTEMPT_SECONDS", 0.02)
    env.add_receiver("slack", f"http://127.0.0.1:{silent[0]}/")
    say(env, "one")
    assert [it.reason for it in settled(env)] == ["no answer within 0.02 s"] * 4


def test_an_event_goes_to_one_stream_and_a_retry_to_another(stage, env):
    got = []

    async def working(event, attempt):
        got.append((event.payload["event"]["text"], attempt))

    async def broken(event, attempt):
        raise ConnectionError("closed")

    attach = stage._embedded.platform.streams.attach
    say(env, "before")
    with attach(env.id, "slack", working), attach(env.id, "slack", broken):
        say(env, "during")
        assert [(it.address, it.outcome) for it in settled(env)] == [(None, "failed"), (None, "delivered")]
    say(env, "after")
    assert (got, len(settled(env))) == ([("during", 1)], 2)


def test_a_crash_in_deriving_events_is_a_gap_and_does_not_fail_the_request(env, monkeypatch, caplog):
    patch_api(monkeypatch, "calendar", events_of=lambda call, step: 1 / 0)
    assert env.request("POST", EVENTS, json=MEETING).status_code == 200
    assert "ZeroDivisionError" in caplog.text
    assert "ZeroDivisionError" in env.steps()[-1].gap


def test_events_change_no_step_and_neither_a_replay_nor_a_fork_delivers_them(stage, env):
    def story(environment):
        say(environment, "one")
        watch(environment, "https://bot.test/push")
        environment.request("POST", EVENTS, json=MEETING)
        return [(it.number, it.reply, it.statements) for it in environment.steps()]

    with receiving() as receiver, stage.environment("company/slack", "company/calendar") as unheard:
        env.add_receiver("slack", receiver.url)
        env.add_receiver("calendar", receiver.url, address="https://bot.test/push")
        steps = story(env)
        assert steps == story(unheard)
        made = settled(env)
        assert env.current_run.replay().divergence is None
        with env.fork(0) as start, env.fork() as end:
            assert story(start) == steps
            assert {it.outcome for it in settled(start)} == {"not_dialled"}
            assert (end.diff(), settled(end)) == (env.diff(), [])
        assert (settled(env), len(receiver.got)) == (made, 3)


def test_receivers_outlive_a_restart_and_deliveries_are_shown_until_pruned(tmp_path):
    with receiving(500) as receiver:
        with Soundstage(home=tmp_path) as stage:
            env = stage.environment("company/slack")
            env.add_receiver("slack", receiver.url)
        with Soundstage(home=tmp_path) as stage:
            with stage.find_environment(env.id) as again:
                say(again, "one")
                again.settle(quiet=0)
            shown = cli("show", "--home", tmp_path).stdout
            assert "1 attempt failed  (step 1)  the receiver answered 500" in shown
            assert f"slack to {receiver.url}  1 event delivered" in shown
            stage.prune(timedelta(0))
            assert stage._embedded.wait(stage._embedded.platform.store.deliveries.page(env.id, 0, 10)) == {}


@pytest.mark.parametrize(
    ("service", "url", "inside", "message"),
    [
        ("slak", "http://localhost:3000", False, "nearest is 'slack'"),
        ("slack", "localhost:3000", False, "not an http or https URL"),
        ("slack", "http://localhost:99999", False, "not an http or https URL"),
        ("slack", "http://bot.test", True, "not a loopback address"),
        ("slack", "https://slack.com/events", False, "replica answers"),
        ("slack", "http://127.0.0.1:{proxy}", False, "Soundstage's own"),
    ],
)
def test_a_bad_receiver_is_refused(env, service, url, inside, message):
    with pytest.raises(BadInput, match=message):
        env.add_receiver(service, url.format(proxy=env.proxy_url.rpartition(":")[2]), inside=inside)


def test_a_key_has_only_the_receivers_that_the_operator_covers(tmp_path, silent):
    key = cli("keys", "create", "ada", "--home", tmp_path).stdout.strip()
    with ExitStack() as stack:
        receiver, allowed = stack.enter_context(receiving()), f"127.0.0.1:{silent[0]}"
        flags = "--receiver", f"127.0.0.1:{receiver.server_port}", "--allow", allowed
        server = stack.enter_context(serving(tmp_path, *flags))
        arguments = "--url", server.url, "--template", "company/slack", "--receiver", f"slack={receiver.url}", "--json"
        created = cli("env", "create", *arguments, env={**os.environ, "SOUNDSTAGE_API_KEY": key})
        stage = stack.enter_context(Soundstage(server.url, key))
        env = stage.find_environment(json.loads(created.stdout)["environmentId"])
        with pytest.raises(BadInput, match=f"serve --receiver {allowed}"):
            env.add_receiver("slack", f"http://{allowed}/")
        with pytest.raises(BadInput, match="cannot reach into the sandbox"):
            env.add_receiver("slack", "http://localhost:3000/", inside=True)
        say(env, "one")
        assert [it.outcome for it in settled(env)] == ["delivered"]
    assert texts(receiver) == ["one"]


@pytest.mark.parametrize("ending", ["stop", "delete", "close"])
def test_a_bot_leaves_no_process(tmp_path, sealed, ending):
    with Soundstage(home=tmp_path) as stage:
        env = stage.environment("company/slack")
        reading, writing = os.pipe()
        stubborn = "trap '' TERM; " if ending == "stop" else ""
        script = f"{stubborn}(sleep 60 &); setsid sleep 60 & echo; sleep 60"
        bot = env.spawn(["sh", "-c", script], sealed=sealed, stdout=writing)
        os.close(writing)
        assert (os.read(reading, 1), bot.poll(), env.current_run.sealed) == (b"\n", None, sealed)
        {"stop": lambda: bot.stop(grace=0.05), "delete": env.delete, "close": stage.close}[ending]()
        assert bot.poll() == (-9 if stubborn else -15)
        assert select.select([reading], [], [], 10)[0], "a process still holds the pipe"
        os.close(reading)


def test_a_bot_that_cannot_start_or_never_gets_ready_says_so(env, sealed):
    with pytest.raises(FileNotFoundError):
        env.spawn(["no-such-program"], sealed=sealed)
    with pytest.raises(SoundstageError, match="exited with 3 before"):
        env.spawn(["sh", "-c", "exit 3"], sealed=sealed).wait_ready(stream="slack")
    with env.spawn(["sleep", "60"], sealed=sealed) as bot:
        with pytest.raises(TimedOut, match="no slack stream"):
            bot.wait_ready(stream="slack", timeout=0.05)
        with pytest.raises(TimedOut, match="still running"):
            bot.wait(0.01)


def test_settle_waits_for_requests_to_stop(env):
    stop = threading.Event()

    def chatter():
        while not stop.wait(0.01):
            env.request("GET", "https://slack.com/api/auth.test")

    (thread := threading.Thread(target=chatter)).start()
    try:
        with pytest.raises(TimedOut, match="never quiet"):
            env.settle(timeout=0.6, quiet=0.5)
    finally:
        stop.set()
        thread.join()
    env.settle(quiet=0.05)


def test_the_async_twins(tmp_path):
    async def main(receiver):
        async with AsyncSoundstage(home=tmp_path) as stage, stage.environment("company/slack") as env:
            await env.add_receiver("slack", receiver.url)
            async with await env.spawn(["sleep", "60"]) as bot:
                say(env.sync, "one")
                await env.settle(quiet=0)
            return bot.poll(), [it.outcome for it in await env.deliveries()]

    with receiving() as receiver:
        assert asyncio.run(main(receiver)) == (-15, ["delivered"])


def test_events_that_are_waiting_when_the_server_stops_are_recorded(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent, Soundstage(home=tmp_path) as stage:
        env = stage.environment("company/slack")
        env.add_receiver("slack", f"http://127.0.0.1:{silent.getsockname()[1]}/")
        say(env, "one", "two")
    with Soundstage(home=tmp_path) as stage:
        last = stage.find_run(env.current_run.id).deliveries()[-2:]
    assert [(it.step, it.outcome, it.reason) for it in last] == [
        (it, "dropped", "the server has stopped") for it in (1, 2)
    ]
