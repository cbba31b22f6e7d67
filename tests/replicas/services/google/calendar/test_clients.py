"""What Google's clients need around the methods."""

import json
from email import message_from_bytes

import pytest
from google.auth.exceptions import RefreshError
from google.oauth2.credentials import Credentials
from googleapiclient.discovery import build

from tests.replicas.services.google.calendar.office import ANA, API, BO, CY, TOKEN_URL, event, ids
from tests.support.clients import http_client

WWW = "https://www.googleapis.com"
LACKING = ("youtube/v3/videos", "upload/youtube/v3/videos", "batch/youtube/v3", "discovery/v1/apis/slides/v1/rest")
MADE_UP = ("meetings/v1/list", "calendar/v4/colors", "oauth2/v9/userinfo", "batch/nothing/v1", "v4/spreadsheets/1")


def refreshing(token):
    return Credentials(None, refresh_token=token, token_uri=TOKEN_URL, client_id="id", client_secret="secret")


def test_the_node_sdk_runs_a_workflow(run_agent, node_scripts):
    result = run_agent("--template", "company/calendar", "--", "node", node_scripts / "calendar.js")
    assert result["gaps"] == []
    assert "Planned from Node" in [row.get("summary") for row in result["diff"]["inserts"]]


def test_a_refreshed_token_acts_as_the_user_of_the_refresh_token(google):
    for token, email in (("anything", ANA), (google.env.token("calendar", "bo"), BO)):
        credentials = refreshing(token)
        assert google.signed_in(credentials)("calendars.get")["id"] == email
        assert credentials.valid


@pytest.mark.parametrize(
    ("form", "error"),
    [({"grant_type": "magic"}, "unsupported_grant_type"), ({"grant_type": "refresh_token"}, "invalid_request")],
)
def test_a_bad_grant_gets_an_oauth_error(google, form, error):
    reply = google.env.request("POST", TOKEN_URL, data=form)
    assert (reply.status_code, reply.json()["error"]) == (400, error)


def test_strict_auth_takes_only_issued_tokens(office):
    with office(strict_auth=True) as google:
        reply = google.env.request("GET", f"{API}/colors", headers={"Authorization": "Bearer made-up"})
        assert (reply.status_code, reply.json()["error"]["errors"][0]["reason"]) == (401, "authError")
        with pytest.raises(RefreshError, match="invalid_grant"):
            google.signed_in(refreshing("made-up"))("colors.get")
        assert google.signed_in(refreshing(google.env.token("calendar", "bo")))("calendars.get")["id"] == BO


def test_the_parts_of_a_batch_succeed_and_fail_alone(google):
    results = []
    batch = google.service.new_batch_http_request(lambda _, reply, error: results.append(error or reply))
    batch.add(google.request("events.insert", body=event(id="first", summary="Café ☕")))
    batch.add(google.request("events.insert", body=event(id="second", attendees=[{"email": "nonsense"}])))
    batch.add(google.request("events.list", fields="items(id,summary)"))
    batch.add(google.as_user("bo").request("calendars.get"))
    batch.add(google.request("events.delete", eventId="first"))
    batch.execute()
    made, refused, listed, other, deleted = results
    assert (made["id"], refused.status_code, other["id"], deleted) == ("first", 400, BO, "")
    assert listed == {"items": [{"id": "first", "summary": "Café ☕"}]}
    assert ids(google.env.diff().inserts) == ["first"]


def test_a_terse_batch_takes_its_token_from_the_outer_request(google):
    part = "--b\r\nContent-Type: application/http\r\nContent-ID: <item1>\r\n\r\nGET /calendar/v3/calendars/primary\r\n"
    headers = {
        "Content-Type": "multipart/mixed; boundary=b",
        "Authorization": f"Bearer {google.env.token('calendar', 'bo')}",
    }
    reply = google.env.request(
        "POST", "https://www.googleapis.com/batch/calendar/v3", content=f"{part}--b--", headers=headers
    )
    whole = message_from_bytes(f"Content-Type: {reply.headers['content-type']}\r\n\r\n".encode() + reply.content)
    [answer] = whole.get_payload()
    head, _, body = answer.get_payload().partition("\r\n\r\n")
    assert (answer["Content-ID"], head.splitlines()[0]) == ("<response-item1>", "HTTP/1.1 200 OK")
    assert json.loads(body)["id"] == BO


def test_a_long_get_that_arrives_as_a_post_is_still_a_list(google):
    wanted = google.add(summary="x" * 900)
    google.add(summary="other")
    assert google.items(q=" ".join(["x" * 900] * 3)) == [wanted]
    assert (google.env.steps()[-1].request.method, google.env.steps()[-1].operation) == ("POST", "events.list")


def test_replies_are_compressed_only_for_those_who_ask(google):
    with http_client(google.env, headers={"User-Agent": "agent (gzip)"}) as client:
        packed, plain = (client.get(f"{API}/colors", headers={"Accept-Encoding": it}) for it in ("gzip", "identity"))
    assert (packed.headers["content-encoding"], plain.headers.get("content-encoding")) == ("gzip", None)
    assert packed.json() == plain.json()


def test_a_client_can_be_built_from_our_discovery_document(google):
    events = build("calendar", "v3", http=google.http, static_discovery=False, cache_discovery=False).events()
    made = [events.insert(calendarId="primary", body=event()).execute() for _ in range(2)]
    request = events.list(calendarId="primary", maxResults=1, eventTypes=["default"])
    page = request.execute()
    assert sorted(ids(page["items"] + events.list_next(request, page).execute()["items"])) == sorted(ids(made))


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ("summary", {"summary": ANA}),
        ("items/id,kind", {"kind": "calendar#events", "items": [{"id": "12345"}]}),
        (
            "items(id, start/date),items/status",
            {"items": [{"id": "12345", "status": "confirmed", "start": {"date": "2026-03-03"}}]},
        ),
        ("items(reminders/*)", {"items": [{"reminders": {"useDefault": True}}]}),
        ("nextPageToken", {}),
    ],
)
def test_fields_selects_part_of_a_reply(google, fields, expected):
    google.add("2026-03-03", id="12345")
    assert google("events.list", fields=fields) == expected


@pytest.mark.parametrize("fields", ["nope", "start(", "start/nope", "id,,"])
def test_a_bad_selection_is_refused_before_anything_is_written(google, fields):
    assert google.refusal("events.insert", body=event(), fields=fields) == (400, "invalidParameter")
    assert google.items() == []


@pytest.mark.parametrize("family", ["events", "calendars", "calendarList", "acl"])
def test_etags_guard_writes_and_spare_reads(google, family):
    team = {"calendarId": google("calendars.insert", body={"summary": "New"})["id"]}
    this, change = {
        "events": ({"eventId": google.add()["id"]}, {"summary": "Changed"}),
        "calendars": (team, {"summary": "Changed"}),
        "calendarList": ({"calendarId": google("calendarList.insert", body={"id": CY})["id"]}, {"colorId": "7"}),
        "acl": ({"ruleId": google.share("primary", "reader", BO)["id"]}, {"role": "writer"}),
    }[family]
    old = google(f"{family}.get", **this)["etag"]
    unchanged = google.request(f"{family}.get", **this)
    assert google.http.request(unchanged.uri, headers={"If-None-Match": old})[0].status == 304
    new = google(f"{family}.patch", **this, body=change, headers={"If-Match": old})["etag"]
    assert google(f"{family}.get", **this, headers={"If-None-Match": old})["etag"] == new != old
    assert google.refusal(f"{family}.patch", **this, body=change, headers={"If-Match": old}) == (412, "conditionNotMet")
    assert google.refusal(f"{family}.delete", **this, headers={"If-Match": old}) == (412, "conditionNotMet")
    assert google(f"{family}.delete", **this, headers={"If-Match": "*"}) == ""


@pytest.mark.parametrize(
    ("url", "status", "is_gap"),
    [
        ("https://calendar.googleapis.com/calendar/v3/colors", 200, False),
        *((f"{WWW}/{it}", 404, True) for it in LACKING),
        *((f"{WWW}/{it}", 404, False) for it in MADE_UP),
        ("https://oauth2.googleapis.com/device/code", 404, True),
        ("https://oauth2.googleapis.com/login", 404, False),
        ("https://calendar.googleapis.com/youtube/v3/videos", 404, False),
        (f"{API}/calendars/primary/meetings", 404, False),
    ],
)
def test_another_google_api_is_a_gap_and_a_made_up_path_is_not(google, url, status, is_gap):
    with http_client(google.env) as client:
        assert client.get(url).status_code == status
    assert bool(google.env.steps()[-1].gap) == is_gap
