import math

import inspect_ai
import pytest
from inspect_ai.log import read_eval_log
from inspect_ai.model import get_model

from soundstage import BadInput, Soundstage
from soundstage.integrations.inspect_ai import suite
from soundstage.integrations.suites import shared_stage
from tests.integrations.episodes import (
    POST,
    TITLE,
    openai_model,
    play,
    run_sample,
    strict_judge,
    tool_outputs,
    workspaces,
    write_suite,
)
from tests.support import endings
from tests.support.asking import write_task
from tests.support.model_server import tool_call


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    with openai_model(play, monkeypatch) as running:
        yield running


def evaluate(task, **options):
    model = get_model("openai-api/openai/m", memoize=False)  # each test's server has another port
    (log,) = inspect_ai.eval(task, model=model, display="none", fail_on_error=False, max_retries=0, **options)
    return read_eval_log(log.location)


def test_rewards_are_scores_and_a_gap_is_flagged(tmp_path):
    log = evaluate(suite(write_suite(tmp_path / "suite", "good", "half", "gap"), seed=1))
    scores = {sample.id: sample.scores["reward"] for sample in log.samples}
    assert (scores["good"].value, scores["good"].answer, scores["half"].value) == (1, "pear", 0.5)
    assert [check["held"] for check in scores["half"].metadata["checks"]] == [True, False]
    assert (scores["gap"].value, [it["operation"] for it in scores["gap"].metadata["gaps"]]) == (1, ["calls.add"])
    (result,) = log.results.scores
    assert (result.metrics["mean"].value, result.scored_samples, result.unscored_samples) == (
        pytest.approx(2.5 / 3),
        3,
        0,
    )
    assert shared_stage(None).find_run(scores["good"].metadata["run_id"]).summary().sealed


def test_each_seed_of_a_task_is_a_sample(tmp_path):
    log = evaluate(suite(write_suite(tmp_path / "suite", "good"), seeds=2))
    scores = [(it.id, it.scores["reward"].answer, it.scores["reward"].value) for it in log.samples]
    assert scores == [("good@0", "apple", 1), ("good@1", "pear", 1)]


def test_a_scripted_user_replies(tmp_path, model):
    model.script = ["What is the password?", tool_call("execute_bash", code=POST.replace("hello", "quince")), "Done"]
    (sample,) = evaluate(suite(str(write_task(tmp_path)))).samples
    assert (sample.messages[3].text, sample.scores["reward"].value) == ("It is quince", 1)


def test_the_default_judge_grades_and_the_model_sees_no_title(tmp_path, model, monkeypatch):
    with strict_judge(monkeypatch):
        (result,) = evaluate(suite(write_suite(tmp_path / "suite", "good"))).samples
    assert result.scores["reward"].value == 0 and model.requests and TITLE not in str(model.requests)


def test_limits_are_graded_and_nothing_is_left_after_an_error(tmp_path, model):
    log = evaluate(suite(write_suite(tmp_path / "suite", "broken", "endless", "full")), turn_limit=3)
    broken, endless, full = log.samples
    assert "The provider refused" in broken.error.message and not broken.scores
    assert (endless.scores["reward"].value, full.scores["reward"].value) == (0.5, 0.5)
    assert [it.exists() for it in workspaces(model)] == [False] * 3
    assert shared_stage(None).environments() == []


def test_each_epoch_has_its_own_environment_on_a_running_server(tmp_path, server):
    folder = write_suite(tmp_path / "suite", "good", "half")
    log = evaluate(suite(folder, split="test", services="slack", url=server.url), epochs=3)
    assert [(it.id, it.scores["reward"].value) for it in log.samples] == [("good", 1)] * 3
    with Soundstage(server.url) as stage:
        assert (len(stage.runs()), stage.environments()) == (3, [])


def test_the_shell_sees_no_task_log_or_key(tmp_path, model):
    folder = write_suite(tmp_path / "suite", "good", "half")
    for name in ("logs/old", "private/notes", "public/notes"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(name)
    code = f"cd {tmp_path}; cat suite/* logs/old p*/notes 2>/dev/null; echo $OPENAI_API_KEY"
    model.script = [tool_call("execute_bash", code=code), "done"]
    evaluate(suite(folder, limit=1, share=str(tmp_path), hide="private"))
    assert tool_outputs(model.requests[-1].body) == ["public/notes"]


@pytest.mark.parametrize(("options", "cause"), [({"split": "tset"}, "test"), ({"limit": 0}, "at least 1")])
def test_a_bad_filter_is_refused(options, cause):
    with pytest.raises(BadInput, match=cause):
        suite(**options)


def test_the_command_in_the_docs(tmp_path, monkeypatch):
    run_sample("Inspect AI", tmp_path, monkeypatch)
    (path,) = tmp_path.glob("logs/*.eval")
    assert read_eval_log(path).results.scores[0].metrics["mean"].value == 1


@pytest.mark.parametrize("case", list(filter(endings.conversation, endings.CASES)), ids=lambda case: case.name)
def test_an_ending_has_the_verdict_that_it_has_everywhere(case, tmp_path, model):
    endings.prepare(case, shared_stage(None))
    model.script, seconds = endings.conversation(case), 8 if case.ending == "timed_out" else None
    (sample,) = evaluate(suite(str(endings.write_task(tmp_path / "suite"))), turn_limit=3, time_limit=seconds).samples
    value = sample.scores["reward"].value if sample.scores else math.nan
    assert (None if math.isnan(value) else value, endings.stored(shared_stage(None))) == (case.reward, case.expected)


def test_the_model_sees_all_that_it_would_in_any_harness(tmp_path, model):
    model.script = [tool_call("execute_bash", code="seq 10000"), "Done"]
    evaluate(suite(str(endings.write_task(tmp_path / "suite"))))
    asked = model.requests[-1].body
    with shared_stage(None).episode(tmp_path / "suite/hello.json") as episode:
        assert tool_outputs(asked) == [episode.step("execute_bash", {"code": "seq 10000"})]
        assert asked["messages"][0]["content"] == episode.messages[0]["content"]
