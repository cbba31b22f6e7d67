import subprocess
import sys
from datetime import UTC, datetime

import pytest

from soundstage import BadInput, Soundstage
from tests.support.clients import http_client
from tests.support.listeners import listener

API = "https://slack.com/api/"


@pytest.fixture(params=["embedded", "remote"])
def either(request):
    if request.param == "embedded":
        yield request.getfixturevalue("stage")
    else:
        with Soundstage(request.getfixturevalue("server").url) as remote:
            yield remote


def post(env, text, **options):
    return env.request("POST", f"{API}chat.postMessage", json={"channel": "C0INCIDENT1", "text": text}, **options)


def texts(diff):
    return [row["message_text"] for row in diff.inserts]


def test_two_environments_never_see_each_other(either):
    with either.environment("company") as one, either.environment("company") as two:
        post(one, "only in one")
        assert "only in one" not in two.request("GET", f"{API}conversations.history?channel=C0INCIDENT1").text
        assert (texts(one.diff()), texts(two.diff())) == (["only in one"], [])


def test_a_run_covers_only_its_own_steps(either):
    with either.environment("company") as env:
        post(env, "before")
        run = env.start_run()
        post(env, "during")
        run.end()
        post(env, "after")
    assert (texts(run.diff()), [step.number for step in run.steps()], len(env.steps())) == (["during"], [2], 3)
    assert either.find_run(run.id[:8]).grade({"assertions": [{"diff_type": "added", "entity": "messages"}]}).reward == 1


def test_an_issued_token_acts_as_its_user(either):
    with either.environment("company") as env:
        post(env, "hi", headers={"authorization": f"Bearer {env.token('slack', 'priya')}"})
        assert env.diff().inserts[0]["user_id"] == "U0PRIYA0001"


def test_identical_runs_give_identical_bytes_on_different_servers(stage, server):
    def transcript(on):
        with on.environment("company/slack") as env, http_client(env) as client:
            made = client.post(f"{API}conversations.create", data={"name": "new"})
            channel = {"channel": made.json()["channel"]["id"], "text": "checkout", "query": "checkout"}
            methods = "chat.postMessage", "conversations.history", "users.list", "search.all", "conversations.list"
            replies = [made, *(client.post(API + method, data=channel) for method in methods)]
            return [(reply.headers.raw, reply.content) for reply in replies], env.diff().model_dump_json()

    with Soundstage(server.url) as remote:
        assert transcript(stage) == transcript(remote)


def test_the_clock_starts_where_it_is_told(stage):
    with stage.environment(now="2030-01-01T01:00:00+01:00") as fixed, stage.environment(now="wall") as wall:
        assert post(fixed, "hi").headers["date"] == "Tue, 01 Jan 2030 00:00:01 GMT"
        assert abs(float(post(wall, "hi").json()["ts"]) - datetime.now(UTC).timestamp()) < 600


def test_a_command_gets_no_real_token_or_key(stage, monkeypatch):
    for name in ("SLACK_BOT_TOKEN", "LINEAR_API_KEY", "BOX_DEVELOPER_TOKEN", "SOUNDSTAGE_API_KEY"):
        monkeypatch.setenv(name, "the-real-thing")
    with stage.environment() as env:
        printed = env.run(["env"], capture_output=True, text=True).stdout
    assert "SLACK_BOT_TOKEN=xoxp-placeholder" in printed
    assert "the-real-thing" not in printed


def test_under_strict_auth_the_variables_hold_a_token_that_works(stage):
    with stage.environment(strict_auth=True) as env:
        headers = {"authorization": f"Bearer {env.variables()['SLACK_BOT_TOKEN']}"}
        assert (post(env, "hi").json()["ok"], post(env, "hi", headers=headers).json()["ok"]) == (False, True)


def test_allow_lasts_for_one_command(stage):
    with stage.environment() as env, listener() as real:
        target = f"127.0.0.1:{real.server_port}"
        by_proxy = "import os, urllib.request as u; os.environ['no_proxy'] = ''"
        fetch = [sys.executable, "-c", f"{by_proxy}; u.urlopen('http://{target}')"]
        assert env.run(fetch, allow=[target]).returncode == 0
        assert f"--allow {target}" in env.run(fetch, capture_output=True, text=True).stderr
    assert real.connections == 1


def test_a_client_of_a_shared_server_cannot_allow_hosts(server):
    with Soundstage(server.url) as remote, remote.environment() as env, pytest.raises(BadInput, match="operator"):
        env.run(["true"], allow=["model.example"])


def test_importing_the_sdk_does_not_load_the_server():
    code = "import soundstage, sys; print({'mitmproxy', 'fastapi', 'aiosqlite'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_program_that_forgets_to_close_still_exits():
    code = "import soundstage; soundstage.Soundstage().environment()"
    assert subprocess.run([sys.executable, "-c", code], timeout=60).returncode == 0
