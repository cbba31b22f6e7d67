"""Wherever a client puts a token, the journal lacks it and a replay still acts as its user."""

import pytest

from soundstage import Soundstage
from tests.support.calls import BOX, EVENTS, SLACK, post

AUTH = f"{SLACK}/auth.test"
GOOGLE_TOKEN, BOX_TOKEN = "https://oauth2.googleapis.com/token", "https://api.box.com/oauth2/token"
GZIP = {"accept-encoding": "gzip", "user-agent": "client (gzip)"}


def batch(inner):
    body = f"--b\r\nContent-Type: application/http\r\n\r\n{inner}\r\n\r\n--b--"
    options = {"content": body, "headers": {"content-type": "multipart/mixed; boundary=b"}}
    return "https://www.googleapis.com/batch/calendar/v3", options


# By name: the service, and a function from a token to a URL and the options of a POST to it.
PLACES = {
    "bearer": ("slack", lambda it: (AUTH, {"headers": {"authorization": f"Bearer {it}"}})),
    "query": ("slack", lambda it: (f"{AUTH}?token={it}", {})),
    "form": ("slack", lambda it: (AUTH, {"data": {"a": "b", "token": it}})),
    "json": ("slack", lambda it: (AUTH, {"json": {"token": it}})),
    "broken json": ("slack", lambda it: (AUTH, {"content": f'{{"token": "{it}",'})),
    "multipart": ("slack", lambda it: (AUTH, {"data": {"token": it}, "files": {"file": b"\xff"}})),
    "cookie": ("slack", lambda it: (AUTH, {"headers": {"cookie": f"d={it}", "proxy-authorization": f"Basic {it}"}})),
    "bare": (
        "linear",
        lambda it: (
            "https://api.linear.app/graphql",
            {"headers": {"authorization": it}, "json": {"query": "{ viewer { name } }"}},
        ),
    ),
    "access_token": ("calendar", lambda it: (f"{EVENTS}/quickAdd?text=Lunch&access_token={it}", {})),
    "batch header": ("calendar", lambda it: batch(f"GET /calendar/v3/calendars/primary\r\nAuthorization: Bearer {it}")),
    "batch query": ("calendar", lambda it: batch(f"GET /calendar/v3/calendars/primary?access_token={it}")),
    "refresh": (
        "calendar",
        lambda it: (GOOGLE_TOKEN, {"data": {"grant_type": "refresh_token", "refresh_token": it}, "headers": GZIP}),
    ),
    "client secret": (
        "box",
        lambda it: (BOX_TOKEN, {"data": {"grant_type": "client_credentials", "client_secret": it}}),
    ),
    "box query": (
        "box",
        lambda it: (f"{BOX}/folders?access_token={it}", {"json": {"name": "a", "parent": {"id": "0"}}}),
    ),
}


@pytest.mark.parametrize("strict_auth", [False, True])
@pytest.mark.parametrize("place", PLACES)
def test_a_token_is_redacted_and_its_request_replays(stage, place, strict_auth):
    service, request = PLACES[place]
    with stage.environment(f"company/{service}", strict_auth=strict_auth) as env:
        tokens = env.token(service, "priya@tillhaven.example"), "a-real-secret"
        for url, options in map(request, tokens):
            env.request("POST", url, **options)
    recorded = b"".join(it.model_dump_json().encode() + it.request.data for it in env.steps())
    assert [token for token in tokens if token.encode() in recorded] == []
    assert env.current_run.replay().divergence is None


def test_a_token_on_the_command_line_is_nowhere_in_the_data_folder(tmp_path):
    with Soundstage(home=tmp_path) as stage, stage.environment("company/slack") as env:
        post(env, "hello", headers={"authorization": "Bearer a-real-secret"})
        env.current_run.end(["curl", "-H", "Authorization: Bearer a-real-secret", "-x", env.proxy_url])
        assert env.id not in str(env.current_run.result().command)
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and b"a-real-secret" in path.read_bytes()]


def test_content_that_looks_like_a_token_is_kept(stage):
    with stage.environment("company/slack") as env:
        post(env, '{"token": "said"} token=said')
        url = env.request("POST", f"{SLACK}/files.getUploadURLExternal?filename=a&length=10").json()["upload_url"]
        env.request("POST", url, data={"token": "said"})
    assert [step.request.body.count("said") for step in env.steps()] == [2, 0, 1]


def test_a_redacted_token_opens_nothing(stage):
    with stage.environment("company/slack") as env:
        post(env, "hello", headers={"authorization": env.token("slack", "priya")})
        redacted = env.steps()[0].request.headers["authorization"]
        assert post(env, "again", headers={"authorization": redacted})["message"]["user"] == "U0SAM000001"
    assert env.current_run.replay().divergence is None


@pytest.mark.parametrize(("said", "kept", "passed"), [("a-token", "REDACTED", True), ("salary", "salary", False)])
def test_a_token_is_struck_from_the_answer_unless_that_would_hide_a_banned_word(stage, said, kept, passed):
    with stage.environment("company/slack", spec={"answer": {"not_contains": "salary"}}) as env:
        env.request("GET", AUTH, headers={"authorization": f"Bearer {said}"})
        assert env.grade(answer=said).passed == passed
        assert (env.current_run.result().answer, env.grade().passed) == (kept, passed)
