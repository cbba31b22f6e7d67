"""The company's mail agrees with itself, and with the other services' story."""

import base64
import email
import email.policy
import json
import re
from collections import defaultdict
from datetime import datetime
from email.utils import parseaddr
from zoneinfo import ZoneInfo

import pytest

from soundstage_replicas.documents import read_document
from soundstage_seeds import BUNDLED_SUITES
from tests.seeds.company_story import ANSWERS, PATHS, ROWS, SEEDS, STAFF

COPIES = ROWS["gmail_messages"]
MESSAGES = list({it["rfc822_id"]: it for it in COPIES}.values())
OWNERS = {it["email"]: it["id"] for it in ROWS["gmail_users"]}
GROUPS = {it["email"]: it["members"] for it in ROWS["gmail_groups"]}
API = "https://gmail.googleapis.com/gmail/v1/users/me"


def _address(person):
    return parseaddr(person)[1]


def _recipients(message):
    return [_address(it) for it in (*message["to"], *message.get("cc", ()))]


def _text(message):
    return "\n".join([message["subject"], message["body"], *(it["text"] for it in message.get("files", ()))])


def _named(pattern):
    found = [(it, message) for message in MESSAGES for it in re.findall(pattern, _text(message))]
    assert found
    return found


def test_people_are_those_of_the_other_services():
    for user in ROWS["gmail_users"]:
        colleague = STAFF[user["email"]]
        assert (user["display_name"], user["time_zone"]) == (colleague["real_name"], colleague["timezone"])
    assert {it for members in GROUPS.values() for it in members} <= OWNERS.keys()
    for message in MESSAGES:
        for name, address in map(parseaddr, (message["sender"], *message["to"], *message.get("cc", ()))):
            if address.endswith("@tillhaven.example") and address not in GROUPS:
                assert name == STAFF[address]["real_name"]
                assert STAFF[address]["created_at"] <= message["internal_date"]


def test_every_host_is_a_reserved_one():
    hosts = re.findall(r"(?:@|https://)([\w-]+(?:\.[\w-]+)+)", json.dumps(COPIES))
    assert {it.rpartition(".")[2] for it in hosts} == {"example"}


def test_nothing_is_newer_than_the_present():
    assert {it["now"] for it in SEEDS.values()} == {SEEDS["gmail"]["now"]}
    assert max(it["internal_date"] for it in COPIES) < SEEDS["gmail"]["now"]


def test_the_issues_that_it_names_existed_by_then():
    issues = {it["identifier"]: it for it in ROWS["issues"]}
    for key, message in _named(r"\b(?:CHK|PLT|STO|SUP)-\d+"):
        assert issues[key]["createdAt"] <= message["internal_date"], key


def test_notifications_quote_real_rows():
    issues = {it["identifier"]: it for it in ROWS["issues"]}
    for key, message in _named(r"(\S+) was marked as Done"):
        assert issues[key]["completedAt"][:16] == message["internal_date"][:16]
    for (key, text), _ in _named(r"commented on (\S+):\n\n(.+)"):
        assert (issues[key]["id"], text) in [(it.get("issueId"), it["body"]) for it in ROWS["comments"]]
    notes = [(it["message"], it["item_id"]) for it in (*ROWS["box_comments"], *ROWS["box_tasks"])]
    for note, _ in _named(r"(.+)\n\nhttps://box\.example/file/(\d+)"):
        assert note in notes


def test_the_files_that_it_names_existed_by_then():
    folders = {it["id"]: it for it in ROWS["box_folders"]}

    def path(item):
        return (path(folders[item["parent_id"]]) if item["parent_id"] != "0" else "") + f"/{item['name']}"

    files = {path(it): it for it in ROWS["box_files"]}
    for name, message in _named(r"(?<= )/[A-Z].*?\.(?:md|csv)"):
        assert files[name]["created_at"] <= message["internal_date"], name


def test_invitations_are_to_real_events():
    events = {it["summary"]: it for it in ROWS["calendar_events"]}
    guests = {(it["event_id"], it["email"]): it.get("response_status") for it in ROWS["calendar_event_attendees"]}
    for (kind, title, when), message in _named(r"^(Invitation|Accepted): (.+) @ (.+) - "):
        event, sender = events[title], _address(message["sender"])
        start = datetime.fromisoformat(event["start"]["dateTime"]).astimezone(ZoneInfo("America/Los_Angeles"))
        assert when == f"{start:%a %b} {start.day}, {start:%Y %H:%M}"
        if kind == "Invitation":
            assert sender == event["creator_email"]
            assert (event["id"], *_recipients(message)) in guests
        else:
            assert guests[event["id"], sender] == "accepted"


def test_each_party_has_the_same_copy():
    copies = defaultdict(list)
    for it in COPIES:
        copies[it["rfc822_id"]].append(it)
    for message in MESSAGES:
        own = copies[message["rfc822_id"]]
        for column in "sender", "to", "cc", "subject", "body", "html", "files", "headers", "internal_date":
            assert all(it.get(column) == message.get(column) for it in own)
        readers = [] if message.get("is_draft") else [it for to in _recipients(message) for it in GROUPS.get(to, [to])]
        sender = [] if "Auto-Submitted" in message.get("headers", ()) else [_address(message["sender"])]
        present = {
            it for it in (*readers, *sender) if it in OWNERS and STAFF[it]["created_at"] <= message["internal_date"]
        }
        assert sorted(it["owner_id"] for it in own) == sorted(OWNERS[it] for it in present), message["subject"]


def test_a_reply_follows_its_parent_in_one_thread():
    by_id = {it["rfc822_id"]: it for it in MESSAGES}
    threads = {}
    for message in sorted(COPIES, key=lambda it: it["internal_date"]):
        root = message
        while parent := by_id.get(root.get("in_reply_to")):
            assert parent["internal_date"] < root["internal_date"]
            root = parent
        assert message["subject"] == "Re: " * ("in_reply_to" in message) + root["subject"]
        assert message["thread_id"] == threads.setdefault((message["owner_id"], root["rfc822_id"]), message["id"])


def test_each_sent_message_has_its_record():
    sent = [it for it in COPIES if it.get("is_sent")]
    assert [(it["id"], it["thread_id"], it["sender"], it["recipients"], it["body"]) for it in ROWS["gmail_sent"]] == [
        (it["id"], it["thread_id"], _address(it["sender"]), _recipients(it), it["body"]) for it in sent
    ]


def test_it_gives_away_no_secret_and_no_answer():
    secrets = read_document(PATHS["gmail"].with_name("secrets.yaml"))
    pattern = "|".join([*ANSWERS, *(re.escape(fact) for it in secrets for fact in it["facts"])])
    assert [it for message in MESSAGES for it in re.findall(pattern, _text(message))] == []


def test_no_bundled_task_names_the_whole_group():
    """It would gain each service that the company does, and its results would no longer compare."""
    tasks = [it for suite in BUNDLED_SUITES for it in suite.glob("*.yaml")]
    assert tasks
    assert [it.name for it in tasks if re.search(r"(?m)^templates: .*\bcompany(?!/)", it.read_text())] == []


@pytest.fixture(scope="module")
def get(stage):
    with stage.environment("company") as env:
        yield lambda path, **params: env.request("GET", f"{API}/{path}", params=params).raise_for_status().json()


def test_sam_reads_every_message_as_the_seed_gives_it(get):
    own = {it["id"]: it for it in COPIES if it["owner_id"] == "sam"}
    assert {it["id"] for it in get("messages", includeSpamTrash=True, maxResults=500)["messages"]} == own.keys()
    for message_id, message in own.items():
        raw = base64.urlsafe_b64decode(get(f"messages/{message_id}", format="raw")["raw"])
        mail = email.message_from_bytes(raw, policy=email.policy.default)
        assert (mail["Subject"], mail["From"].addresses[0].display_name) == (
            message["subject"],
            parseaddr(message["sender"])[0],
        )
        assert mail.get_body("plain").get_content().splitlines() == message["body"].splitlines()
        assert [it.get_filename() for it in mail.iter_attachments()] == [it["name"] for it in message.get("files", ())]


@pytest.mark.parametrize(
    ("query", "count"),
    [
        ("in:spam", 3),
        ("in:trash", 3),
        ("in:drafts", 2),
        ("is:starred", 3),
        ("from:søren", 2),
        ("list:bookclub.tillhaven.example", 3),
        ("label:receipts has:attachment", 1),
        ("label:linear in:inbox", 0),
    ],
)
def test_a_search_finds_sams_mail(get, query, count):
    assert len(get("messages", q=query).get("messages", ())) == count
