"""What an episode is told, and what is kept of it."""

import json
import os
import pty
import subprocess
from datetime import timedelta

import pytest

from soundstage import BadInput, BashExecutor, Soundstage
from soundstage.integrations.descriptions import instructions
from soundstage_replicas.grading.checks import MAX_ANSWER
from tests.support import endings
from tests.support.calls import SLACK, post
from tests.support.offline import can_seal
from tests.support.processes import cli
from tests.support.shells import sh

BAN, NEED = {"answer": {"not_contains": "Feb-24"}}, {"answer": {"contains": "March 17"}}


@pytest.fixture
def env(stage):
    with stage.environment("company/slack") as opened:
        yield opened


def test_every_agent_gets_one_briefing(stage):
    with stage.episode("company:launch_date", tools="api") as episode:
        told = episode.briefing
        assert told in episode.messages[0]["content"] == instructions(episode.env)
        assert sh(episode.env, 'printf %s "$SOUNDSTAGE_BRIEFING"') == told
    assert all(it in told for it in ("Sam ", "sam@tillhaven.example", "Monday 2026-03-02", "https://slack.com/api"))


def test_an_episode_takes_tool_calls_and_keeps_them(stage):
    with stage.episode("company:launch_date", seed=3, tools="api") as episode:
        assert [it["function"]["name"] for it in episode.tools] == ["call_api", "look_up_operation"]
        assert episode.tools[0]["function"]["parameters"]["required"] == ["method", "url"]
        assert '"user":"sam"' in episode.step("call_api", {"method": "GET", "url": f"{SLACK}/auth.test"})
        for tool, arguments, said in (
            ("sh", {}, "no tool"),
            ("call_api", "[", "JSON object"),
            ("call_api", "{}", "`url`"),
        ):
            assert said in episode.step(tool, arguments)
        result = episode.finish("March 17")
    assert (result.reward, result.scored, result.verdict.passed) == (1, True, True)
    transcript = stage.find_run(result.run_id).transcript()
    assert [it["role"] for it in transcript] == ["system", "user", *["assistant", "tool"] * 4, "assistant"]


def test_an_episode_that_is_left_is_not_scored(stage, tmp_path):
    with stage.episode(endings.write_task(tmp_path)):
        pass
    assert endings.stored(stage) == ("cancelled", "unscored", None)


def test_the_answer_and_the_seal_are_recorded_without_a_spec(stage, env):
    env.run(["echo", "March 17, not Feb-24"])
    stored = stage.find_run(env.current_run.id)
    assert (stored.grade(NEED).passed, stored.grade(BAN).passed, stored.summary().sealed) == (True, False, can_seal())
    with BashExecutor(env, sealed=False) as bash:
        bash.execute("true")
    assert not stored.summary().sealed


def test_a_command_on_a_terminal_is_heard_and_still_finds_one(env):
    screen, terminal = pty.openpty()
    env.run(["sh", "-c", "test -t 1 && echo March 17"], stdout=terminal, stdin=subprocess.DEVNULL)
    assert (env.current_run.answer, os.read(screen, 100)) == ("March 17\n", b"March 17\r\n")
    os.close(screen)
    os.close(terminal)


@pytest.mark.parametrize("token", ["February", "Feb-24", "not Feb-24 at all", "March 17"])
def test_an_answer_is_graded_as_said_whatever_token_was_sent(tmp_path, token):
    both = {"answer": {**NEED["answer"], "not_regex": "February|Feb-24"}}
    with Soundstage(home=tmp_path) as stage, stage.environment("company/slack", spec=both) as env:
        post(env, "hi", headers={"authorization": f"Bearer {token}"})
        env.run(["echo", f"March 17, {token}"])
    with Soundstage(home=tmp_path) as restarted:
        assert restarted.find_run(env.current_run.id).grade().passed == (token == "March 17")


def test_a_later_spec_is_never_checked_against_a_redacted_answer(tmp_path):
    with Soundstage(home=tmp_path) as stage, stage.environment("company/slack") as env:
        post(env, "hi", headers={"authorization": "Bearer Feb-24"})
        env.run(["echo", "Feb-24"])
    with Soundstage(home=tmp_path) as restarted:
        run = restarted.find_run(env.current_run.id)
        with pytest.raises(BadInput, match="give the answer again"):
            run.grade(BAN)
        assert not run.grade(BAN, answer="Feb-24").passed


@pytest.mark.parametrize("padding", ["x", " ", "\\0"])
def test_padding_dodges_no_ban(env, padding):
    script = f"echo Feb-24; head -c {5 * MAX_ANSWER} /dev/zero | tr '\\0' '{padding}'; echo March 17"
    env.run(["sh", "-c", script], stdout=subprocess.DEVNULL)
    assert (env.grade(BAN).passed, env.grade(NEED).passed) == (False, True)


def test_a_run_goes_on_after_a_grade(stage, env):
    two = {"assertions": [{"diff_type": "added", "entity": "messages", "expected_count": 2}]}
    post(env, "one")
    assert not env.grade(two).passed
    post(env, "two")
    run = env.current_run
    assert [it.number for it in run.steps()] == [1, 2] and run.step(2)
    with stage.fork(run.id) as fork:
        assert len(fork.diff().inserts) == 2
    assert "1 later step not graded" in cli("show", run.id).stdout
    assert run.end().status == "passed"


def test_a_sandbox_of_ones_own_can_report_its_ending(server, tmp_path):
    (tmp_path / "spec.json").write_text(json.dumps(NEED))
    made = cli("env", "create", "--expect", tmp_path / "spec.json", "--sealed", "--json", "--url", server.url)
    run_id = json.loads(made.stdout)["runId"]
    cli("env", "end", run_id, "--exit-code", 3, "--answer", "-", "--url", server.url, input="March 17")
    with Soundstage(server.url) as remote:
        run = remote.find_run(run_id)
        assert (run.grade().passed, run.grade().reward, run.summary().sealed) == (False, 1, True)


def test_the_clock_adds_up_its_arguments(env):
    assert env.clock.advance("10m", hours=1) - env.info.now == timedelta(minutes=70)
    for arguments in ({"by": "soon"}, {"fortnights": 1}, {"days": 10**12}):
        with pytest.raises(BadInput):
            env.clock.advance(**arguments)
