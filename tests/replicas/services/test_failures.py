"""Each vendor's own form of a fault, as its SDK meets it, and its documented rate limits."""

import time
from contextlib import closing, contextmanager
from types import SimpleNamespace

import httpx
import pytest
from box_sdk_gen import BoxCCGAuth, BoxClient, BoxRetryStrategy, CCGConfig, CreateCommentItem, NetworkSession
from box_sdk_gen.networking.box_network_client import BoxNetworkClient
from google.oauth2.credentials import Credentials
from slack_sdk.errors import SlackApiError
from slack_sdk.http_retry.builtin_handlers import RateLimitErrorRetryHandler, ServerErrorRetryHandler

from soundstage_replicas.services.linear.rate_limits import BUDGETS
from tests.replicas.services.box.account import proxied_session
from tests.replicas.services.google.calendar.office import Google
from tests.replicas.services.google.drive.file_room import Drive
from tests.replicas.services.google.gmail.post_room import Gmail, mail, raw
from tests.support.clients import http_client, slack_client
from tests.support.services import SERVICES

LINEAR = "https://api.linear.app/graphql"
COMMENT = {"query": 'mutation { commentCreate(input: {issueId: "CHK-117", body: "hello"}) { success } }'}
SPREADSHEETS = "https://sheets.googleapis.com/v4/spreadsheets"
TEAM_BUDGET = "1vUcMD25kVDj5W1kd5TtBxd7EoBTAY7IA_bMdegiq6eQ"
WRITES = {
    "slack": ("chat.postMessage", "messages"),
    "linear": ("commentCreate", "comments"),
    "calendar": ("events.insert", "calendar_events"),
    "gmail": ("messages.send", "gmail_sent"),
    "drive": ("files.create", "drive_files"),
    "box": ("comments.create", "box_comments"),
}


@pytest.fixture
def waits(monkeypatch):
    """The SDKs' pauses, which are recorded in place of being slept."""
    asked = []
    clock = SimpleNamespace(sleep=asked.append, time=time.time)
    for module in (
        "slack_sdk.http_retry.handler",
        "slack_sdk.http_retry.builtin_handlers",
        "googleapiclient.http",
        "box_sdk_gen.networking.box_network_client",
    ):
        monkeypatch.setattr(f"{module}.time", clock)
    return asked


@pytest.fixture
def failing(stage, tmp_path, waits):
    """An environment whose one wanted write meets this fault."""

    @contextmanager
    def open_with(service, kind, seconds=0):
        operation, table = WRITES[service]
        spec = {"assertions": [{"diff_type": "added", "entity": table, "expected_count": 1}]}
        fault = {"service": service, "operation": operation, "kind": kind, "seconds": seconds}
        with stage.environment(f"company/{service}", spec=spec, faults=[fault]) as env:
            (tmp_path / "ca.pem").write_text(env.ca_certificate)
            yield env, str(tmp_path / "ca.pem")

    return open_with


def write_to_slack(env, ca_file):
    client = slack_client(env)
    client.retry_handlers += [RateLimitErrorRetryHandler(), ServerErrorRetryHandler()]
    client.chat_postMessage(channel="C0INCIDENT1", text="hello")


def write_to_calendar(env, ca_file):
    credentials = Credentials(
        "old",
        refresh_token="lasting",
        token_uri="https://oauth2.googleapis.com/token",
        client_id="a",
        client_secret="b",
    )
    body = {"summary": "hello", "start": {"date": "2026-03-03"}, "end": {"date": "2026-03-04"}}
    with closing(Google(env, ca_file, credentials)) as google:
        google.request("events.insert", body=body).execute(num_retries=1)


def write_to_gmail(env, ca_file):
    with closing(Gmail(env, ca_file)) as gmail:
        gmail.request("messages.send", body={"raw": raw(mail())}).execute(num_retries=1)


def write_to_drive(env, ca_file):
    with closing(Drive(env, ca_file)) as drive:
        drive.request("files.create", body={"name": "hello"}).execute(num_retries=1)


def write_to_box(env, ca_file):
    with proxied_session(env, ca_file) as session:
        network = NetworkSession(network_client=BoxNetworkClient(session), retry_strategy=BoxRetryStrategy())
        client = BoxClient(BoxCCGAuth(CCGConfig("id", "secret", enterprise_id="1")), network_session=network)
        client.comments.create_comment("hello", CreateCommentItem("461964418462", "file"))


SDKS = {
    "slack": write_to_slack,
    "calendar": write_to_calendar,
    "gmail": write_to_gmail,
    "drive": write_to_drive,
    "box": write_to_box,
}


def refusals(env):
    return [(step.reply.status, step.error) for step in env.steps() if step.fault]


@pytest.mark.parametrize(
    ("service", "kind", "status", "code"),
    [
        ("slack", "rate_limit", 429, "ratelimited"),
        ("slack", "server_error", 500, "internal_error"),
        ("slack", "timeout", 503, "service_unavailable"),
        ("calendar", "rate_limit", 403, "rateLimitExceeded"),
        ("calendar", "server_error", 500, "backendError"),
        ("calendar", "timeout", 503, "backendError"),
        ("gmail", "rate_limit", 429, "rateLimitExceeded"),
        ("gmail", "server_error", 500, "backendError"),
        ("drive", "rate_limit", 403, "userRateLimitExceeded"),
        ("drive", "server_error", 500, "backendError"),
        ("box", "rate_limit", 429, "rate_limit_exceeded"),
        ("box", "server_error", 500, "internal_server_error"),
        ("box", "timeout", 503, "unavailable"),
    ],
)
def test_an_sdks_retries_recover(failing, service, kind, status, code):
    with failing(service, kind) as (env, ca_file):
        SDKS[service](env, ca_file)
        assert (refusals(env), env.grade().reward) == ([(status, code)], 1)


@pytest.mark.parametrize(
    ("operation", "url"),
    [("spreadsheets.create", SPREADSHEETS), ("documents.create", "https://docs.googleapis.com/v1/documents")],
)
@pytest.mark.parametrize(
    ("kind", "code", "status"),
    [
        ("rate_limit", 429, "RESOURCE_EXHAUSTED"),
        ("server_error", 500, "INTERNAL"),
        ("timeout", 503, "UNAVAILABLE"),
        ("expired_token", 401, "UNAUTHENTICATED"),
    ],
)
def test_sheets_and_docs_fail_in_their_own_form(stage, operation, url, kind, code, status):
    fault = {"service": "drive", "operation": operation, "kind": kind, "seconds": 0}
    with stage.environment("company/drive", faults=[fault]) as env:
        error = env.request("POST", url, json={}).json()["error"]
    assert (error["code"], error["status"], "errors" in error) == (code, status, False)


@pytest.mark.parametrize("service", ["slack", "box"])
def test_an_sdk_waits_as_long_as_it_is_told(failing, waits, service):
    with failing(service, "rate_limit", seconds=40) as (env, ca_file):
        SDKS[service](env, ca_file)
    assert [int(it) for it in waits] == [40]


@pytest.mark.parametrize(("service", "grant"), [("calendar", "token"), ("box", "oauth2.token")])
def test_an_sdk_replaces_an_expired_token(failing, service, grant):
    with failing(service, "expired_token") as (env, ca_file):
        SDKS[service](env, ca_file)
        write = WRITES[service][0]
        assert [(it.operation, it.reply.status == 401) for it in env.steps()][-3:] == [
            (write, True),
            (grant, False),
            (write, False),
        ]
        assert env.grade().reward == 1


def test_slack_reports_an_expired_token_with_status_200(failing):
    with failing("slack", "expired_token") as (env, ca_file), pytest.raises(SlackApiError) as raised:
        write_to_slack(env, ca_file)
    assert (raised.value.response.status_code, raised.value.response["error"]) == (200, "token_expired")


@pytest.mark.parametrize("service", SDKS)
def test_an_sdks_blind_retry_after_a_lost_reply_makes_a_duplicate(failing, service):
    with failing(service, "lost_reply") as (env, ca_file):
        SDKS[service](env, ca_file)
        added = [row for row in env.diff().inserts if row["__table__"] == WRITES[service][1]]
        assert (len(added), env.grade().reward) == (2, 0)


@pytest.mark.parametrize(
    ("kind", "status", "error_type"),
    [
        ("rate_limit", 400, "ratelimited"),
        ("server_error", 500, "internal error"),
        ("timeout", 503, "lock timeout"),
        ("expired_token", 401, "authentication error"),
    ],
)
def test_linears_errors_have_the_type_that_its_sdk_reads(failing, kind, status, error_type):
    with failing("linear", kind) as (env, _), http_client(env) as client:
        reply = client.post(LINEAR, json=COMMENT)
        assert (reply.status_code, reply.json()["errors"][0]["extensions"]["type"]) == (status, error_type)
        assert (client.post(LINEAR, json=COMMENT).status_code, env.grade().reward) == (200, 1)


def test_linears_rate_limit_says_when_it_ends(failing):
    with failing("linear", "rate_limit", seconds=40) as (env, _), http_client(env) as client:
        headers = client.post(LINEAR, json=COMMENT).headers
        left = int(headers["x-ratelimit-requests-reset"]) / 1000 - env.clock.now.timestamp()
    assert (headers["retry-after"], headers["x-ratelimit-requests-remaining"], 40 <= left <= 41) == ("40", "0", True)
    (limit,) = SERVICES["linear"].loaded_api.rate_limits("viewer")
    assert (limit.requests, limit.seconds) == (int(headers["x-ratelimit-requests-limit"]), 3600)


def test_a_lost_reply_from_linear_has_written(failing):
    with failing("linear", "lost_reply") as (env, _), http_client(env) as client:
        with pytest.raises(httpx.TransportError):
            client.post(LINEAR, json=COMMENT)
        assert env.grade().reward == 1
        assert (client.post(LINEAR, json=COMMENT).status_code, env.grade().reward) == (200, 0)


@pytest.mark.parametrize("limited", [True, False])
@pytest.mark.parametrize(
    ("service", "url", "allowed", "status"),
    [
        ("slack", "https://slack.com/api/emoji.list", 20, 429),
        ("linear", f"{LINEAR}?query={{viewer{{id}}}}", 30, 400),
        ("calendar", "https://www.googleapis.com/calendar/v3/users/me/settings/timezone", 600, 403),
        ("drive", f"{SPREADSHEETS}/{TEAM_BUDGET}/values/A1", 60, 429),
        ("box", "https://api.box.com/2.0/search?query=zebra&type=folder", 60, 429),
    ],
)
def test_a_documented_limit_refuses_and_recovers_only_when_asked_for(
    stage, monkeypatch, service, url, allowed, status, limited
):
    monkeypatch.setitem(BUDGETS, "requests", 30)  # Linear's thousands would take seconds to spend
    with stage.environment(f"company/{service}", rate_limits=limited) as env, http_client(env) as client:
        headers = {"content-type": "application/json"}
        statuses = [client.get(url, headers=headers).status_code for _ in range(allowed + 2)]
    assert statuses == [*[200] * allowed, status if limited else 200, 200]


def test_slack_counts_each_method_apart(stage):
    with stage.environment("company/slack", rate_limits=True) as env:
        methods = ["emoji.list"] * 20 + ["usergroups.list", "emoji.list"]
        replies = [env.request("GET", f"https://slack.com/api/{it}") for it in methods]
    assert [it.status_code for it in replies[-2:]] == [200, 429]


def test_each_slack_method_has_one_tier():
    slack = SERVICES["slack"]
    methods = [it.name for it in slack.loaded_api.listed]
    assert [it for it in methods if len(slack.loaded_api.rate_limits(it)) != 1] == []
