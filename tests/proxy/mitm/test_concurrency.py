"""Many clients in one environment."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.clients import http_client

THREADS, WRITES_EACH = 8, 10
CREATE_ISSUE = "mutation ($input: IssueCreateInput!) { issueCreate(input: $input) { issue { identifier } } }"


def post_message(http, text):
    return http.post("https://slack.com/api/chat.postMessage", json={"channel": "C0RANDOM001", "text": text}).json()[
        "ts"
    ]


def create_issue(http, title):
    def query(text, **variables):
        return http.post("https://api.linear.app/graphql", json={"query": text, "variables": variables}).json()["data"]

    team = query("{ teams(first: 1) { nodes { id } } }")["teams"]["nodes"][0]["id"]
    return query(CREATE_ISSUE, input={"teamId": team, "title": title})["issueCreate"]["issue"]["identifier"]


def insert_event(http, summary):
    event = {"summary": summary, "start": {"date": "2026-03-03"}, "end": {"date": "2026-03-04"}}
    return http.post("https://www.googleapis.com/calendar/v3/calendars/primary/events", json=event).json()["id"]


def send_mail(http, subject):
    url = "https://gmail.googleapis.com/upload/gmail/v1/users/me/messages/send"
    source = f"To: priya@tillhaven.example\nSubject: {subject}\n\nHi"
    return http.post(url, content=source, headers={"content-type": "message/rfc822"}).json()["id"]


def create_spreadsheet(http, name):
    reply = http.post("https://sheets.googleapis.com/v4/spreadsheets", json={"properties": {"title": name}})
    return reply.json()["spreadsheetId"]


def upload_file(http, name):
    attributes = {"attributes": json.dumps({"name": name, "parent": {"id": "0"}})}
    reply = http.post("https://upload.box.com/api/2.0/files/content", data=attributes, files={"file": name.encode()})
    return reply.json()["entries"][0]["id"]


@pytest.mark.parametrize(
    ("write", "table", "id_column", "text_column"),
    [
        (post_message, "messages", "message_id", "message_text"),
        (create_issue, "issues", "identifier", "title"),
        (insert_event, "calendar_events", "id", "summary"),
        (send_mail, "gmail_sent", "id", "subject"),
        (create_spreadsheet, "drive_files", "id", "name"),
        (upload_file, "box_files", "id", "name"),
    ],
)
def test_writes_from_many_threads_land_once_with_unique_ids(stage, write, table, id_column, text_column):
    def client(number):
        with http_client(env) as http:
            return [(write(http, text), text) for text in (f"write {number}-{it}" for it in range(WRITES_EACH))]

    with stage.environment("company") as env, ThreadPoolExecutor(THREADS) as pool:
        acknowledged = [pair for pairs in pool.map(client, range(THREADS)) for pair in pairs]
        stored = [(row[id_column], row[text_column]) for row in env.diff().inserts if row["__table__"] == table]
    assert len(dict(acknowledged)) == THREADS * WRITES_EACH
    assert sorted(stored) == sorted(acknowledged)


def test_rows_that_many_threads_append_to_one_sheet_overwrite_none(stage):
    def client(number):
        with http_client(env) as http:
            for it in range(WRITES_EACH):
                http.post(f"{cells}:append?valueInputOption=RAW", json={"values": [[f"write {number}-{it}"]]})

    with stage.environment("company/drive") as env, ThreadPoolExecutor(THREADS) as pool:
        made = env.request("POST", "https://sheets.googleapis.com/v4/spreadsheets", json={}).json()
        cells = f"https://sheets.googleapis.com/v4/spreadsheets/{made['spreadsheetId']}/values/Sheet1"
        list(pool.map(client, range(THREADS)))
        rows = env.request("GET", cells).json()["values"]
    assert len({text for (text,) in rows}) == len(rows) == THREADS * WRITES_EACH
