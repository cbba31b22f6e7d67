"""An unmodified Bolt bot answers a mention, sealed."""

import sys

import pytest

from tests.conftest import require
from tests.replicas.services.slack.workspace import ANA, BO, DEV
from tests.support.offline import can_seal
from tests.support.paths import ROOT

BOT = [sys.executable, str(ROOT / "examples/bolt_bot.py")]
WITHOUT_PROXY = ["env", *(f"-u{name}" for name in ("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"))]
PORT = 3000
RECEIVER = f"http://127.0.0.1:{PORT}/slack/events"


@pytest.fixture
def env(stage, template):
    require(can_seal(), "needs unprivileged namespaces")
    with stage.environment(template, strict_auth=True) as environment:
        yield environment


def mention(env):
    ts = env.as_user(BO).call("slack", "chat.postMessage", channel=DEV, text=f"<@{ANA}> help")["ts"]
    env.settle()
    return ts


def assert_answers_and_replays(env):
    ts = mention(env)
    (answer,) = env.diff().inserts
    assert (answer["user_id"], answer["parent_id"], answer["message_text"]) == (ANA, ts, f"On it, <@{BO}>")
    assert [(it.kind, it.outcome) for it in env.deliveries()] == [
        ("message", "delivered"),
        ("app_mention", "delivered"),
    ]
    replayed = env.current_run.replay()
    assert (replayed.steps, replayed.divergence) == (len(env.steps()), None)


@pytest.mark.parametrize("command", [BOT, [*WITHOUT_PROXY, *BOT]], ids=["proxy", "gateway"])
def test_over_socket_mode(env, command):
    with env.spawn(command, sealed=True) as bot:
        bot.wait_ready(stream="slack")
        assert_answers_and_replays(env)


def test_over_http(env):
    env.add_receiver("slack", RECEIVER, inside=True)
    with env.spawn([*BOT, str(PORT)], sealed=True) as bot:
        bot.wait_ready(port=PORT)
        assert_answers_and_replays(env)


def test_with_another_secret_bolt_refuses_the_signature(env):
    env.add_receiver("slack", RECEIVER, inside=True)
    with env.spawn(["env", "SLACK_SIGNING_SECRET=another", *BOT, str(PORT)], sealed=True) as bot:
        bot.wait_ready(port=PORT)
        mention(env)
    assert {delivery.status for delivery in env.deliveries()} == {401}
    assert env.diff().inserts == []
