"""Generated firms."""

import hashlib
import json
import os
import re
from collections import Counter
from dataclasses import replace
from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from soundstage_seeds.worlds.chance import Chance
from soundstage_seeds.worlds.generator import SIZES, build_firm, seed_files
from soundstage_seeds.worlds.hiring import found_firm
from soundstage_seeds.worlds.history import debates
from soundstage_seeds.worlds.model.firm import TIERS
from soundstage_seeds.worlds.phrases import day_spellings, read, read_day, says
from tests.support.processes import cli

SMALL_WORLD_7 = "7a40fc7503170783cfb90678ca68f2137f88bf645304da21501a82930394f104"
MAIL_OF_SMALL_WORLD_7 = "0ee80fea9542a9d9c1fdb0938b4232cbb63ae341a803f08eed4c441ace730016"
DRIVE_OF_SMALL_WORLD_7 = "4f4fff988a097c0afa2d9bee2d60108cffcdaaa9d48056834623a5a21605b120"


@pytest.fixture(scope="module")
def medium():
    return {name[:-5]: json.loads(data) for name, data in seed_files(build_firm("firm 1", SIZES["medium"]))}


def rows(world, service, table):
    return world[service]["tables"][table]


@pytest.mark.parametrize("hash_seed", ["1", "2"])
def test_a_seed_gives_the_same_bytes_in_any_process_and_python(tmp_path, hash_seed):
    variables = {**os.environ, "PYTHONHASHSEED": hash_seed, "TZ": f"Etc/GMT+{hash_seed}"}
    done = cli("generate", "world", "--seed", 7, "--size", "small", "--out", tmp_path, env=variables)
    assert done.returncode == 0, done.stderr
    files = {it.name: it.read_bytes() for it in sorted(tmp_path.iterdir())}
    assert list(files) == ["box.json", "calendar.json", "drive.json", "gmail.json", "linear.json", "slack.json"]
    assert hashlib.sha256(files.pop("gmail.json")).hexdigest() == MAIL_OF_SMALL_WORLD_7
    assert hashlib.sha256(files.pop("drive.json")).hexdigest() == DRIVE_OF_SMALL_WORLD_7
    assert hashlib.sha256(b"".join(files.values())).hexdigest() == SMALL_WORLD_7


def test_a_world_is_ordinary_seeds(stage, tmp_path):
    firm = build_firm("firm 3", SIZES["small"])
    for name, data in seed_files(firm):
        (tmp_path / name).write_bytes(data)
        stage.import_seed(tmp_path / name, name=f"generated/{name[:-5]}")
    with stage.environment("generated") as env:
        assert firm.me.email in env.briefing
        listed = env.request("GET", "https://slack.com/api/conversations.list?types=private_channel").json()
        assert [it["name"] for it in listed["channels"]] == ["leadership"]
        top = env.request("GET", "https://api.box.com/2.0/folders/0/items").json()
        assert "Board" in firm.drive.folders and "Board" not in [it["name"] for it in top["entries"]]
        mailbox = "https://gmail.googleapis.com/gmail/v1/users/me"
        own = [it for it in firm.mail.emails if firm.me in it.copies and it.copies[firm.me].in_inbox]
        found = env.request("GET", f"{mailbox}/messages?q=in:inbox").json()["messages"]
        assert own and {it["id"] for it in found} == {it.copies[firm.me].id for it in own}
        last = max((it for it in firm.mail.emails if firm.me in it.copies), key=lambda it: len(it.thread()))
        thread = env.request("GET", f"{mailbox}/threads/{last.copies[firm.me].thread_id}").json()["messages"]
        assert len(thread) > 1 and thread[-1]["id"] == last.copies[firm.me].id
        book = next(it for it in firm.google_drive.items if it.name == "Customer book")
        cells = f"https://sheets.googleapis.com/v4/spreadsheets/{book.id}/values/By plan!B2:B4"
        fees = env.request("GET", f"{cells}?valueRenderOption=UNFORMATTED_VALUE").json()["values"]
        assert fees == [[sum(it.fee for it in firm.customers if it.tier == tier)] for tier in TIERS]


def test_a_folder_with_files_is_not_written_to(tmp_path):
    (tmp_path / "slack.json").write_text("mine")
    done = cli("generate", "world", "--size", "small", "--out", tmp_path)
    assert (done.returncode, (tmp_path / "slack.json").read_text()) == (2, "mine")
    assert "not an empty folder" in done.stderr


def test_seeds_give_different_firms_in_several_trades():
    firms = [build_firm(f"firm {seed}", SIZES["small"]) for seed in range(8)]
    assert len({it.name for it in firms}) == len({it.me.name for it in firms}) == 8
    assert len({it.industry.trade for it in firms}) >= 4


def test_a_medium_world_has_its_size(medium):
    tables = ("slack", "users"), ("slack", "messages"), ("linear", "issues"), ("calendar", "calendar_events")
    counts = [len(rows(medium, *it)) for it in (*tables, ("box", "box_files"), ("gmail", "gmail_messages"))]
    assert counts == pytest.approx([60, 20_000, 2_000, 3_000, 500, 6_000], rel=0.02)


def test_the_services_agree(medium):
    in_slack = {it["email"]: (it["real_name"], it["timezone"]) for it in rows(medium, "slack", "users")}
    assert all(in_slack[it["email"]] == (it["name"], it["timezone"]) for it in rows(medium, "linear", "users"))
    assert in_slack == {it["login"]: (it["name"], it["timezone"]) for it in rows(medium, "box", "box_users")}
    assert {it["email"] for it in rows(medium, "calendar", "calendar_users")} < in_slack.keys()
    filed = {it["identifier"]: datetime.fromisoformat(it["createdAt"]) for it in rows(medium, "linear", "issues")}
    keys = "|".join(it["key"] for it in rows(medium, "linear", "teams"))
    named = [
        (key, float(it["message_id"]))
        for it in rows(medium, "slack", "messages")
        for key in re.findall(rf"(?:{keys})-\d+", it["message_text"])
    ]
    assert len(named) > 1000 and all(filed[key].timestamp() <= at for key, at in named)
    channels = {it["channel_name"] for it in rows(medium, "slack", "channels")}
    folders = {it["name"] for it in rows(medium, "box", "box_folders")}
    for project in rows(medium, "linear", "projects"):
        assert project["name"] in folders and f"proj-{project['name'].lower().replace(' ', '-')}" in channels


def test_the_mail_follows_from_the_other_services(medium):
    messages, users = rows(medium, "gmail", "gmail_messages"), rows(medium, "gmail", "gmail_users")
    assert [it["email"] for it in users] == [it["email"] for it in rows(medium, "calendar", "calendar_users")]
    assert {it["owner_id"] for it in messages} == {it["id"] for it in users}
    issues = {it["identifier"]: it for it in rows(medium, "linear", "issues")}
    notices = [it for it in messages if "linear.app" in it["sender"]]
    for notice in notices:
        key, _, title = notice["subject"].partition(" ")
        assert title == issues[key]["title"]
        assert datetime.fromisoformat(issues[key]["createdAt"]) <= datetime.fromisoformat(notice["internal_date"])
    in_box = {it["content"]["text"] for it in rows(medium, "box", "box_file_contents")}
    attached = [file for it in messages for file in it.get("files", ()) if not file["name"].startswith("INV-")]
    assert len(notices) > 300 and len(attached) > 300 and all(it["text"] in in_box for it in attached)
    assert not any(medium["gmail"]["secrets"][0]["facts"][0] in json.dumps(it) for it in messages)


def test_the_mail_is_as_people_keep_it(medium):
    own = [it for it in rows(medium, "gmail", "gmail_messages") if it["owner_id"] == medium["gmail"]["user"]]
    for column in "in_inbox", "is_unread", "is_sent", "is_spam", "labels", "files", "cc", "html", "in_reply_to":
        assert 0 < sum(column in it for it in own) < len(own) * 0.7, column
    assert {it["thread_id"] for it in own} < {it["id"] for it in own}
    assert any("List-Id" in it.get("headers", ()) for it in own)


def test_drive_follows_from_the_other_services(medium):
    assert rows(medium, "drive", "drive_users") == rows(medium, "gmail", "gmail_users")
    assert rows(medium, "drive", "drive_groups") == rows(medium, "gmail", "gmail_groups")
    files = {it["name"]: it for it in rows(medium, "drive", "drive_files")}
    for project in rows(medium, "linear", "projects"):
        days = day_spellings(date.fromisoformat(project["targetDate"]))
        assert re.search(r"date:\*\* (.*)", files[f"{project['name']} brief"]["markdown"])[1] in days
    issues = {it["identifier"]: it for it in rows(medium, "linear", "issues")}
    states = {it["id"]: it["name"] for it in rows(medium, "linear", "workflow_states")}
    sheets = rows(medium, "drive", "drive_sheets")
    tracked = [row for it in sheets if it["title"] == "Issues" for row in it["values"][1:]]
    assert len(tracked) > 200
    for key, title, _, state, *_ in tracked:
        assert (title, state) == (issues[key]["title"], states[issues[key]["stateId"]])
    meetings = {it["summary"] for it in rows(medium, "calendar", "calendar_events")}
    notes = [name.rpartition(", ")[0] for name in files if ", 2026-" in name]
    assert len(notes) > 100 and meetings.issuperset(notes)
    assert {it["type"] for it in rows(medium, "drive", "drive_permissions")} == {"user", "group", "domain"}
    assert {it["is_resolved"] for it in rows(medium, "drive", "drive_comments")} == {True, False}


def test_the_copies_of_a_mail_to_a_long_list_have_ids_of_their_own():
    firm = found_firm(Chance("crowd"), 24)
    crowd = [replace(firm.me) for _ in range(4000)]
    email = firm.mail.send(firm.me, [firm.mail.mailing_list("all", crowd)], "Hello", "Hello", firm.timeline.now)
    assert len({it.id for it in email.copies.values()}) == 4001


def test_nothing_happens_later_than_now_and_nobody_speaks_after_leaving():
    firm = build_firm("firm 2", SIZES["small"])
    assert all(it.at < firm.timeline.now and it.author.was_here(it.at) for it in firm.chat.messages)
    assert all(it.parent.at < it.at for it in firm.chat.messages if it.parent)
    for email in firm.mail.emails:
        assert email.at < firm.timeline.now and all(it.was_here(email.at) for it in email.copies)
        assert not email.parent or email.parent.at < email.at
    assert all(version.at < firm.timeline.now for it in firm.drive.files for version in it.versions)
    for item in firm.google_drive.items:
        posts = [post for it in item.discussions for post in it.posts]
        assert item.created < firm.timeline.now and all(item.created < it.at < firm.timeline.now for it in posts)


def test_it_has_what_makes_a_workplace_hard(medium):
    users, texts = rows(medium, "slack", "users"), [it["message_text"] for it in rows(medium, "slack", "messages")]
    assert max(Counter(it["real_name"] for it in users).values()) == 2
    assert len({it["timezone"] for it in users}) >= 3
    assert not all(it["is_active"] for it in users)
    assert any(says(f"{debates.UNDO}\n{debates.RETHINK}", it) for it in texts)
    assert any("This supersedes" in it["content"]["text"] for it in rows(medium, "box", "box_file_contents"))
    assert len(set(texts)) > len(texts) / 2 and Counter(texts).most_common(1)[0][1] < len(texts) / 200


@given(st.dates(date(2026, 1, 1), date(2026, 12, 31)), st.integers())
def test_what_is_said_can_be_read_back(day, seed):
    assert {read_day(it) for it in day_spellings(day)} == {day}
    assert read_day(read(debates.COUNTER, Chance(str(seed)).say(debates.COUNTER, value=day))["value"]) == day


def test_no_ruling_can_be_read_as_another():
    rulings = debates.YES, debates.NO, debates.COUNTER, debates.RETHINK, debates.UNDO, debates.REVIVE, debates.WAIT
    chance = Chance("rulings")
    for phrases in rulings * 50:
        text = chance.say(phrases, value="May 5")
        assert [it for it in rulings if says(it, text)] == [phrases]
