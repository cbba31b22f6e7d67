"""Reminders, as the clock moves."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from tests.replicas.services.slack.workspace import BO, collateral


def received(slack):
    """Slackbot's messages to the caller, oldest first, each with its time in Ana's zone."""
    dms = [dm for dm in slack.conversations_list(types="im")["channels"] if dm["user"] == "USLACKBOT"]
    messages = [it for dm in dms for it in reversed(slack.conversations_history(channel=dm["id"])["messages"])]
    home = ZoneInfo("America/Los_Angeles")
    return [(f"{datetime.fromtimestamp(float(it['ts']), home):%Y-%m-%d %H:%M}", it["text"]) for it in messages]


def test_a_reminder_is_sent_once_to_its_owner_and_is_no_collateral(env, slack, acting_as):
    reminder = slack.reminders_add(text="Tea", time="in 2 hours")["reminder"]
    env.clock.advance(hours=1)
    assert received(slack) == []
    env.clock.advance(hours=2)
    env.clock.advance(days=2)
    assert received(slack) == [("2026-03-02 11:00", "Reminder: Tea")]
    assert received(acting_as(BO)) == []
    assert slack.reminders_info(reminder=reminder["id"])["reminder"] == reminder
    assert collateral(env) == ["reminders"]
    assert env.current_run.replay().divergence is None


def test_a_completed_reminder_is_not_sent(env, slack):
    slack.reminders_complete(reminder=slack.reminders_add(text="Tea", time="in 2 hours")["reminder"]["id"])
    env.clock.advance(days=1)
    assert received(slack) == []


def test_a_request_after_its_time_sends_it_too(slack):
    slack.reminders_add(text="Now", time="1")
    assert received(slack) == [("2026-03-02 09:00", "Reminder: Now")]


@pytest.mark.parametrize(
    ("time", "recurrence", "days", "dates"),
    [
        ("March 7 at 10am", "daily", 7, ["03-07", "03-08", "03-09"]),  # the clocks change on the 8th
        ("every tuesday and friday at 10am", None, 9, ["03-03", "03-06", "03-10"]),
        ("March 4 at 10am", "weekly", 10, ["03-04", "03-11"]),
        ("March 31 at 10am", "monthly", 100, ["03-31", "04-30", "05-31"]),
        ("March 4 at 10am", "yearly", 400, ["03-04", "03-04"]),
    ],
)
def test_a_recurring_reminder_keeps_its_local_time(env, slack, time, recurrence, days, dates):
    slack.reminders_add(text="Tea", time=time, recurrence=recurrence and f'{{"frequency": "{recurrence}"}}')
    env.clock.advance(days=days)
    assert [when[5:] for when, _ in received(slack)] == [f"{date} 10:00" for date in dates]


def test_a_huge_jump_sends_only_ten_and_the_reminder_carries_on(env, slack):
    slack.reminders_add(text="Tea", time="every day at 10am")
    env.clock.advance_to("2150-01-01T00:00:00Z")
    assert len(received(slack)) == 10
    env.clock.advance(days=1)
    assert received(slack)[10:] == [("2150-01-01 10:00", "Reminder: Tea")]
