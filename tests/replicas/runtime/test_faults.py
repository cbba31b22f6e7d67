"""Which requests a fault strikes. Each vendor's own form is tested with its SDK."""

import httpx
import pytest

from soundstage import BadInput, Soundstage
from tests.support.calls import SLACK, post
from tests.support.clients import http_client

ONCE = {"assertions": [{"diff_type": "added", "entity": "messages", "expected_count": 1}]}
MESSAGE = {"channel": "C0INCIDENT1", "text": "hello"}


def fault(kind="server_error", **keys):
    return {"service": "slack", "kind": kind, **keys}


def struck(env, count):
    for _ in range(count):
        env.request("GET", f"{SLACK}/auth.test"), post(env, "hello")
    return [step.number for step in env.steps() if step.fault]


@pytest.mark.parametrize(
    ("rule", "steps"),
    [({}, [1]), ({"operation": "chat.*", "times": 2}, [2, 4]), ({"operation": ["auth.test"], "after": 2}, [5])],
)
def test_a_fault_strikes_by_count_and_changes_nothing(stage, rule, steps):
    with stage.environment("company/slack", faults=[fault(**rule)]) as env:
        assert struck(env, 4) == steps
        assert len(env.diff().inserts) == 4 - sum(step % 2 == 0 for step in steps)


def test_chance_follows_the_seed_and_survives_forks_and_replays(stage):
    first, again, other = (
        stage.environment("company/slack", seed=it, faults=[fault(probability=0.3)]) for it in (1, 1, 2)
    )
    steps = struck(first, 50)
    assert (15 < len(steps) < 45, struck(again, 50) == steps, struck(other, 50) == steps) == (True, True, False)
    assert struck(first.fork(at_step=40), 30) == steps
    assert first.current_run.replay().divergence is None


def test_colleagues_meet_no_faults(stage):
    with stage.environment("company/slack", faults=[fault(times=9)]) as env:
        assert env.as_user("priya").call("slack", "auth.test")["ok"]


@pytest.mark.parametrize("way", ["proxy", "direct route", "sdk"])
def test_after_a_lost_reply_a_blind_retry_makes_a_duplicate(server, way):
    with (
        Soundstage(server.url) as stage,
        stage.environment("company/slack", spec=ONCE, faults=[fault("lost_reply")]) as env,
        http_client(env) if way == "proxy" else httpx.Client(trust_env=False) as client,
    ):
        base = f"{server.url}{env.info.environment_url}" if way == "direct route" else SLACK
        caller = env if way == "sdk" else client
        assert caller.request("GET", f"{base}/auth.test").json()["ok"]
        with pytest.raises(httpx.TransportError):
            caller.request("POST", f"{base}/chat.postMessage", json=MESSAGE)
        assert env.grade().reward == 1
        assert caller.request("POST", f"{base}/chat.postMessage", json=MESSAGE).json()["ok"]
        assert (env.grade().reward, env.current_run.replay().divergence) == (0, None)


def test_a_timeout_holds_up_only_its_own_request(stage):
    with stage.environment("company/slack", faults=[fault("timeout", seconds=30)]) as env:
        with http_client(env, timeout=httpx.Timeout(20, read=1)) as client, pytest.raises(httpx.ReadTimeout):
            client.post(f"{SLACK}/chat.postMessage", json=MESSAGE)
        assert (post(env, "again")["ok"], len(env.diff().inserts)) == (True, 1)


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (fault("crash"), "kind: Input should be 'rate_limit'"),
        (fault(operation="chat.postMesage"), "the nearest is 'chat.postMessage'"),
        (fault(service="box"), "unknown service of this environment 'box'"),
        (fault(probability=2), "probability"),
        (fault(time=1), "the nearest is 'times'"),
    ],
)
def test_a_malformed_rule_is_refused(stage, rule, message):
    with pytest.raises(BadInput, match=message):
        stage.environment("company/slack", faults=[rule])
