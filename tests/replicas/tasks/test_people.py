"""Scripted colleagues, `as_user` and the clock."""

import json
from datetime import timedelta

import pytest

from soundstage import BadInput, Soundstage
from tests.support.calls import EVENTS, HOUR, SLACK, post
from tests.support.processes import cli

TASK = """\
prompt: Ask Priya when she can meet, and book it.
templates: [company]
vars: {hour: [10, 14]}
people:
  - name: reply
    when: {diff_type: added, entity: slack.messages, where: {message_text: {regex: "(?i)when"}}}
    delay: 10m
    do:
      - {as: priya, slack: chat.postMessage, with: {channel: "${when.channel_id}", text: "When? ${hour}:00"}}
      - {as: priya, slack: reactions.add, with: {channel: "${when.channel_id}", timestamp: "${when.ts}", name: eyes}}
  - {after: reply, do: {as: hana, calendar: events.quickAdd, with: {text: Lunch tomorrow}}}
assertions:
  - {diff_type: added, entity: calendar_events, follows: reply, expected_count: 1}
allow: [{diff_type: added, entity: slack.messages}]
"""
LINEAR = "https://api.linear.app/graphql"


@pytest.fixture
def task(tmp_path):
    (tmp_path / "task.yaml").write_text(TASK)
    return tmp_path / "task.yaml"


def latest(env):
    return env.request("GET", f"{SLACK}/conversations.history?channel=C0INCIDENT1&limit=1").json()["messages"][0]


def edit_issue(caller, change):
    query = f'mutation {{ issueUpdate(id: "CHK-117", input: {{{change}}}) {{ success }} }}'
    assert caller.request("POST", LINEAR, json={"query": query}).json()["data"]


def test_a_colleague_answers_once_and_stays_out_of_the_diff(stage, task):
    with stage.environment(task=task, seed=1) as env:
        post(env, "Hello")
        asked = post(env, "When can you meet?")
        reply = latest(env)
        assert (reply["user"], reply["text"]) == ("U0PRIYA0001", "When? 14:00")
        assert int(float(reply["ts"]) - float(asked["ts"])) == 601
        post(env, "When, again?")
        env.request("POST", EVENTS, json=HOUR)
        origins = [step.origin for step in env.steps()]
        assert origins == ["agent", "agent", "clock", "person", "person", "person", "agent", "agent", "agent"]
        assert ([row["__table__"] for row in env.diff().inserts], env.grade().reward) == (
            ["messages"] * 3 + ["calendar_events"],
            1,
        )
    assert "person U0PRIYA0001 (reply)" in cli("show", env.current_run.id).stdout
    assert env.current_run.replay().divergence is None


def test_booking_before_asking_earns_nothing(stage, task):
    with stage.environment(task=task) as env:
        env.request("POST", EVENTS, json=HOUR)
        post(env, "When can you meet?")
        assert "does not follow reply" in env.grade().failures[0]


def test_a_colleague_who_cannot_answer_there_waits_for_the_next_cue(stage, task):
    with stage.environment(task=task) as env:
        env.request("POST", f"{SLACK}/chat.postMessage", json={"channel": "D0SAMRUTH01", "text": "When?"})
        assert (env.steps()[-1].fault, latest(env)["user"] == "U0PRIYA0001", len(env.steps())) == ("refused", False, 4)
        post(env, "When?")
        assert latest(env)["text"] == "When? 10:00"


@pytest.mark.parametrize("at_step", range(1, 6))
def test_a_fork_in_the_middle_of_a_colleagues_turn_ends_alike(stage, task, at_step):
    with stage.environment(task=task) as env:
        post(env, "When?")
        with env.fork(at_step=at_step) as fork:
            assert (latest(fork), fork.steps()) == (latest(env), env.steps())


def test_a_read_can_be_the_cue(stage, tmp_path):
    taken = {"as": "priya", "calendar": "events.insert", "with": {"summary": "Taken meanwhile", **HOUR}}
    people = [{"when": {"service": "calendar", "operation": "freebusy.*"}, "do": [taken]}]
    (tmp_path / "t.json").write_text(
        json.dumps({"prompt": "Book", "templates": "company", "people": people, "answer": "x"})
    )
    query = {
        "timeMin": "2026-03-03T10:00:00Z",
        "timeMax": "2026-03-03T11:00:00Z",
        "items": [{"id": "priya@tillhaven.example"}],
    }
    with stage.environment(task=tmp_path / "t.json") as env:
        replies = [env.request("POST", "https://www.googleapis.com/calendar/v3/freeBusy", json=query) for _ in "12"]
    assert [len(it.json()["calendars"]["priya@tillhaven.example"]["busy"]) for it in replies] == [0, 1]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("{message_text: {regex", "{text: {regex", "line 6: people[0]: when: where: unknown column 'text'"),
        ("delay: 10m", "delay: soon", "line 7: people[0].delay: 'soon' is no duration"),
        ("${when.ts}", "${when.tz}", "people[0]: do: unknown column 'tz'"),
        ("reactions.add", "reaction.add", "line 10: people[0]: do[1]: unknown method"),
        ("as: hana", "as: hannah", "line 11: people[1]: unknown calendar user 'hannah'"),
        ("    delay: 10m", "    after: reply", "line 7: people[0]: after: unknown earlier person 'reply'"),
        ("{after: reply, ", "{", "line 11: people[1]: give when, after or both"),
    ],
)
def test_a_malformed_rule_is_refused_before_the_run(stage, task, old, new, message):
    task.write_text(TASK.replace(old, new))
    with pytest.raises(BadInput) as refusal:
        stage.environment(task=task)
    assert message in str(refusal.value)


def test_only_the_agents_own_edits_of_a_shared_row_are_in_its_diff(server):
    with Soundstage(server.url) as stage, stage.environment("company/linear") as env:
        edit_issue(env, 'title: "Mine"')
        edit_issue(env.as_user("priya"), 'priority: 4, description: "Hers"')
        edit_issue(env, "priority: 3")
        (issue,) = (it for it in env.current_run.result().changes if it.table == "issues")
    assert (issue.before["priority"], issue.after["priority"], issue.after["title"]) == (4, 3, "Mine")
    assert "description" not in issue.edited_columns


def test_as_user_makes_named_calls(stage):
    with stage.environment("company/slack") as env:
        said = env.as_user("Priya Raman").call("slack", "chat.postMessage", channel="#incidents", text="Hi")
        assert (latest(env)["ts"], latest(env)["user"], env.diff().inserts) == (said["ts"], "U0PRIYA0001", [])
        with pytest.raises(BadInput, match="channel_not_found"):
            env.as_user("priya").call("slack", "chat.postMessage", channel="#nowhere", text="Hi")


def test_a_scheduled_message_falls_due_as_the_clock_moves(server):
    with Soundstage(server.url) as stage, stage.environment("company") as env:
        start = env.clock.now
        message = {"channel": "C0INCIDENT1", "text": "Later", "post_at": int(start.timestamp()) + 3600}
        env.request("POST", f"{SLACK}/chat.scheduleMessage", json=message)
        assert env.clock.advance("30m") == start + timedelta(minutes=30, seconds=1)
        assert [row["__table__"] for row in env.diff().inserts] == ["scheduled_messages"]
        env.clock.advance(hours=1)
        assert [(row["__table__"], row["message_text"]) for row in env.diff().inserts] == [("messages", "Later")]
        assert env.current_run.replay().divergence is None
        for backwards_or_too_far in (lambda: env.clock.advance_to(start), lambda: env.clock.advance(days=10**6)):
            with pytest.raises(BadInput):
                backwards_or_too_far()
