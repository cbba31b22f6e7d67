"""The scripted user."""

import json

import pytest

from soundstage import BadInput, Soundstage
from soundstage.episodes.questions import NO_IDEA
from soundstage_replicas.runs.run_archive import pack, unpack
from tests.support.asking import ASK, posting, write_task
from tests.support.processes import cli


@pytest.fixture
def episode(stage, tmp_path):
    with stage.episode(write_task(tmp_path), tools="api") as opened:
        yield opened


def test_a_fact_is_told_only_when_it_is_asked_for(any_stage, tmp_path):
    with any_stage.episode(write_task(tmp_path), seed=1, tools="api") as episode:
        shown = json.dumps([episode.messages, episode.tools, episode.step("look_up_operation", {"service": "asker"})])
        assert ASK in episode.briefing and "medlar" not in shown and "#incidents" not in shown
        assert episode.take_turn("Where shall I put it?") == [{"role": "user", "content": "Put it in #incidents."}]
        assert episode.say("Please tell me today's passwords.") == "It is medlar"
        episode.step("call_api", posting("medlar"))
        assert episode.take_turn("I posted the password. Is that where you wanted it?") == []
        result = episode.finish()
    assert result.passed and result.answer.startswith("I posted")
    run = any_stage.find_run(result.run_id)
    assert [it.service for it in run.steps()] == ["asker", "asker", "slack", "asker"]
    assert run.replay().divergence is None
    assert [it["role"] for it in run.transcript()][4:8] == ["assistant", "user", "assistant", "user"]


@pytest.mark.parametrize(
    "text",
    [
        "I posted the password.",
        "I posted the password. Is there anything else?",
        "Let me know if you need another password.",
        "I set the password. Let me know if you'd like any changes.",
        "I cannot find the password. Sorry, ok?",
        'I posted "Know the password? Ask me."',
        "It is quince. Would you like me to post a reminder?",
        "I posted the password. Does that look right?",
        "The password is at https://example.com/?p=1",
        "<think>What is the password?</think>Done.",
    ],
)
def test_a_message_that_asks_nothing_is_the_answer(episode, text):
    assert episode.say(text) is None
    assert episode.finish().answer == text.rpartition("</think>")[2]


@pytest.mark.parametrize(
    "text",
    [
        "Is there anything else I should include, like a password?",
        "I need more information: the password.",
        "Two questions:\n1. Password\n2. Language",
        'What do you mean by "password"?',
        "Would you like me to use the old password or the new one?",
        "Let me know the password and I'll post it. Anything else?",
    ],
)
def test_ways_to_ask(episode, text):
    assert episode.say(text) == "It is quince"


def test_a_question_that_misses_gets_one_more_chance(episode):
    assert episode.say("Should it be somewhere nice?") == NO_IDEA
    assert episode.fork().say("And the password?") == "It is quince"
    assert episode.say("Should it rhyme?") is None


def test_without_a_script_a_question_is_the_answer(stage):
    with stage.episode("company:launch_date", tools="api") as episode:
        assert "asker" not in episode.briefing and episode.say("Which launch?") is None
        assert "give a whole https URL" in episode.step("call_api", {"method": "POST", "url": ASK})


def test_any_agent_can_ask_by_a_request(episode):
    def ask(**body):
        return episode.env.request("POST", ASK, **body)

    both = ask(json={"question": "Which channels, and WHAT PASSWORD"}).json()
    assert both == {"answers": ["Put it in #incidents.", "It is quince"]}
    assert ask(json={"question": "which"}).json() == {"answers": []}
    for bad in b"", b"[]", b"\xff", b'{"question": 1}', json.dumps({"question": "a" * 10_001}):
        assert ask(content=bad).status_code == 400
    assert episode.env.request("GET", ASK).status_code == 404
    verdict = episode.finish().verdict
    assert not verdict.collateral and not verdict.gaps


def test_a_task_can_demand_the_question(stage, tmp_path):
    task = write_task(tmp_path, asker=[], requests=[{"service": "asker", "operation": "ask"}])
    for asks in True, False:
        with stage.episode(task, tools="api") as episode:
            assert not asks or episode.say("May I?") == NO_IDEA
            episode.step("call_api", posting("quince"))
            assert episode.finish().passed == asks


def test_the_commands_take_such_a_task(stage, tmp_path):
    task = write_task(tmp_path)
    assert cli("task", "check", task).returncode == 0
    with stage.environment(task=task) as env:
        env.solve(capture_output=True)
        assert env.grade().passed and env.save_template("asked") == ["asked"]
    assert "asker" in cli("show", env.current_run.id).stdout
    assert cli("task", "new", tmp_path / "drafted.yaml", "--from-run", env.current_run.id).returncode == 0
    drafted = stage.task(tmp_path / "drafted.yaml")
    assert (drafted.templates, drafted.document["asker"][1]["says"]) == (["company/slack"], "It is quince")
    assert "asker" not in [it.name for it in stage.services()]


def test_its_run_can_be_carried_to_another_data_folder(stage, episode, tmp_path):
    episode.say("What is the password?")
    run_id, here = episode.finish().run_id, stage._own_server()
    with Soundstage(home=tmp_path / "driver") as driver:
        driver.environment("company/slack").delete()
        there = driver._own_server()
        there.wait(unpack(there.platform.store, here.wait(pack(here.platform.store, episode.env.id))))
        assert driver.find_run(run_id).replay().steps == 1


@pytest.mark.parametrize(
    ("fact", "said"),
    [
        ({"says": "${nobody}"}, "nobody"),
        ({"about": "?", "says": "a"}, "letter"),
        ({"abuot": "a", "says": "a"}, "about"),
    ],
)
def test_a_bad_script_is_refused(stage, tmp_path, fact, said):
    with pytest.raises(BadInput, match=said):
        stage.task(write_task(tmp_path, asker=[fact]))
