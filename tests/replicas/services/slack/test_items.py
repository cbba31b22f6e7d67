"""Reactions, emoji, pins, bookmarks and reminders."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from tests.replicas.services.slack.workspace import (
    ANA,
    API,
    BO,
    CY,
    DEV,
    NOW,
    PITCH,
    RELEASE,
    SALES,
    THREAD,
    changes,
    edits,
    refusal,
)

ON_THREAD = {"channel": DEV, "timestamp": THREAD}


@pytest.mark.parametrize(
    ("sent", "stored", "shown", "alias"),
    [
        ("+1", "thumbsup", "+1", "thumbsup"),
        ("thumbsdown", "thumbsdown", "-1", "-1"),
        ("+1::skin-tone-3", "thumbsup::skin-tone-3", "+1::skin-tone-3", "thumbsup::skin-tone-3"),
        ("poop", "poop", "hankey", "shit"),
        ("lgtm", "lgtm", "ship-it", "ship-it"),
    ],
)
def test_aliases_are_one_emoji(env, slack, sent, stored, shown, alias):
    item = {"channel": SALES, "timestamp": PITCH}
    slack.reactions_add(name=sent, **item)
    assert env.diff().inserts[0]["reaction_type"] == stored
    assert slack.reactions_get(**item)["message"]["reactions"] == [{"name": shown, "users": [ANA], "count": 1}]
    assert refusal(slack.reactions_add, name=alias, **item)["error"] == "already_reacted"
    slack.reactions_remove(name=alias, **item)
    assert changes(env) == []


def test_listing_reactions(slack):
    slack.reactions_add(name="+1", **ON_THREAD)
    slack.reactions_add(name="white_check_mark", channel=DEV, timestamp=RELEASE)
    first, second = (page["items"][0]["message"] for page in slack.reactions_list(limit=1))
    assert (first["ts"], second["reactions"][0]["users"]) == (RELEASE, [BO, ANA])
    assert slack.reactions_list(count=1, page=2)["items"][0]["message"]["ts"] == THREAD
    assert len(slack.reactions_list(user=BO)["items"]) == 1


def test_reaction_limits(env, slack):
    listed = slack.emoji_list(include_categories=True)
    assert listed["emoji"]["lgtm"] == "alias:ship-it"
    names = iter(listed["categories"][0]["emoji_names"])

    def react(user, times):
        arguments = {**ON_THREAD, "token": env.token("slack", user)}
        replies = [
            env.request("POST", API + "reactions.add", data={**arguments, "name": next(names)}) for _ in range(times)
        ]
        return [reply.json().get("error") for reply in replies]

    assert react(ANA, 24)[-2:] == react(CY, 24)[-2:] == [None, "too_many_reactions"]
    assert react(BO, 4)[-2:] == [None, "too_many_emoji"]


def test_pins(env, slack):
    slack.pins_add(**ON_THREAD)
    items = slack.pins_list(channel=DEV)["items"]
    assert [(item["message"]["ts"], item["created_by"]) for item in items] == [(THREAD, ANA), (RELEASE, BO)]
    slack.pins_remove(channel=DEV, timestamp=RELEASE)
    history = slack.conversations_history(channel=DEV)
    assert (history["pin_count"], [message.get("pinned_to") for message in history["messages"]]) == (1, [None, [DEV]])
    assert changes(env) == ["+pins", "-pins"]


def test_bookmarks(env, slack):
    added = slack.bookmarks_add(channel_id=DEV, title="Plan", type="link", link="https://acme.example/plan")
    edited = slack.bookmarks_edit(channel_id=DEV, bookmark_id="Bk_WIKI", emoji=":books:")["bookmark"]
    assert (edited["title"], edited["emoji"]) == ("Wiki", ":books:")
    slack.bookmarks_remove(channel_id=DEV, bookmark_id="Bk_WIKI")
    assert slack.bookmarks_list(channel_id=DEV)["bookmarks"] == [added["bookmark"]]
    assert changes(env) == ["+bookmarks", "-bookmarks"]


@pytest.mark.parametrize(
    ("time", "due", "recurrence"),
    [
        ("600", "03-02 09:10", None),
        (str(NOW + 86400), "03-03 09:00", None),
        ("in 15 minutes", "03-02 09:15", None),
        ("in an hour", "03-02 10:00", None),
        ("at 3pm", "03-02 15:00", None),
        ("at 8", "03-03 08:00", None),
        ("Tomorrow at noon", "03-03 12:00", None),
        ("in 2 weeks", "03-16 09:00", None),
        ("next Monday", "03-09 09:00", None),
        ("on Friday at 4:30pm", "03-06 16:30", None),
        ("March 20", "03-20 09:00", None),
        ("2026-03-05T18:00:00Z", "03-05 10:00", None),
        ("every day at 5pm", "03-02 17:00", {"frequency": "daily"}),
        ("every Thursday and Friday", "03-05 09:00", {"frequency": "weekly", "weekdays": ["thursday", "friday"]}),
    ],
)
def test_a_reminders_time_is_in_its_owners_zone(env, slack, time, due, recurrence):
    shown = slack.reminders_add(text="Call", time=time)["reminder"]
    (row,) = env.diff().inserts
    assert f"{datetime.fromtimestamp(row['time'], ZoneInfo('America/Los_Angeles')):%m-%d %H:%M}" == due
    assert (shown["recurring"], shown.get("recurrence")) == (bool(recurrence), recurrence)


def test_completing_and_deleting_a_reminder(env, slack):
    reminder = slack.reminders_add(text="Call", time="60")["reminder"]["id"]
    env.start_run()
    slack.reminders_complete(reminder=reminder)
    assert slack.reminders_info(reminder=reminder)["reminder"]["complete_ts"] == NOW + 1
    assert edits(env)["is_complete"]
    slack.reminders_delete(reminder=reminder)
    assert slack.reminders_list()["reminders"] == []
