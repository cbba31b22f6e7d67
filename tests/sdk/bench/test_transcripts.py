"""`soundstage export` as chat messages and as ATIF. tests/integrations checks the second with Harbor's own model."""

import json
import shutil
from urllib.parse import urlsplit

import pytest

from soundstage import BadInput
from soundstage.bench.transcripts.formats import as_atif, as_messages
from soundstage.bench.transcripts.sources import NO_RESULT, of_results, of_run
from tests.support.bench_tasks import POST, write_suite
from tests.support.calls import BOX, SLACK
from tests.support.model_server import model_server, refusal, tool_call
from tests.support.paths import ROOT
from tests.support.processes import cli


def lines(path):
    return [json.loads(it) for it in path.read_text().splitlines()]


def play_again(stage, task, line, **options):
    """Gives the result of an episode in which a model says the same, and whether it is told the same."""
    with stage.episode(task, **options) as episode:
        for message in line["messages"]:
            if message["role"] == "assistant":
                episode.take_turn(message)
        return episode.finish(), episode.messages == line["messages"] and episode.tools == line["tools"]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """Three trials: one passes, one fails and one is not scored."""
    folder = tmp_path_factory.mktemp("exported")
    post = tool_call("execute_bash", code=POST.format("hello"))
    with model_server([post, "Done", post, "Done", refusal(400, "No")]) as model:
        how = "--agent", "tools", "--model", "m", "--base-url", model.url, "--trials", 3, "--out", folder / "results"
        assert cli("bench", write_suite(folder / "suite") / "greet.json", *how).returncode == 0
    return folder / "results"


def test_results_are_filtered_by_reward_and_need_no_data_folder(results, tmp_path):
    out, elsewhere = tmp_path / "out.jsonl", ("--home", tmp_path / "empty")
    assert "2 of 3" in cli("export", results, "--format", "messages", "--out", out, *elsewhere).stdout
    assert [(it["reward"], it["passed"], it["seed"]) for it in lines(out)] == [(1, True, 0), (0, False, 1)]
    cli("export", results, "--format", "messages", "--min-reward", 1, "--out", out)
    (line,) = lines(out)
    assert [it["role"] for it in line["messages"]] == ["system", "user", "assistant", "tool", "assistant"]
    assert line["tools"][0]["function"]["name"] == "execute_bash"
    cli("export", line["run_id"][:8], "--format", "messages", "--out", tmp_path / "one.jsonl")
    assert lines(tmp_path / "one.jsonl")[0].items() <= line.items()


def test_atif_puts_each_result_with_its_call(stage, results):
    trajectory = as_atif(next(of_results(stage, results, 1)))
    _, user, call, answer = trajectory["steps"]
    assert (user["message"], answer["message"], answer["step_id"]) == ("hello", "Done", 4)
    assert call["tool_calls"][0]["arguments"] == {"code": POST.format("hello")}
    assert call["observation"]["results"][0]["source_call_id"] == call["tool_calls"][0]["tool_call_id"]
    assert (trajectory["agent"]["model_name"], trajectory["extra"]["reward"]) == ("m", 1)
    assert trajectory["final_metrics"]["total_prompt_tokens"] == 200


def test_refusals_leave_every_file_as_it_was(stage, results, tmp_path):
    kept, outcomes = tmp_path / "kept", results / "results.jsonl"
    kept.write_text("mine")
    _, failed, unscored = (it["run_id"] for it in lines(outcomes))
    for arguments, said in (
        ((results, "--format", "har", "--out", kept), "only with"),
        ((results, "--format", "atif", "--out", outcomes), "is an input"),
        ((tmp_path, "--format", "atif", "--out", kept), "bench.json"),
    ):
        done = cli("export", *arguments)
        assert done.returncode == 2 and said in done.stderr
    assert kept.read_text() == "mine" and len(lines(outcomes)) == 3
    for run_id, said in (failed, "reward of 0"), (unscored, "not scored"):
        with pytest.raises(BadInput, match=said):
            of_run(stage.find_run(run_id), 0.5)


def test_a_programs_requests_become_calls_that_do_the_same(stage, tmp_path):
    task = tmp_path / "task.json"
    added = [{"diff_type": "added", "entity": it} for it in ("slack.messages", "box_files")]
    task.write_text(json.dumps({"prompt": "Go", "templates": ["company"], "assertions": added, "answer": "Done"}))
    with stage.environment(task=task) as env:
        token = {"authorization": f"Bearer {env.token('slack', 'sam')}"}
        env.request("POST", f"{SLACK}/chat.postMessage", data={"channel": "general", "text": "é & ?"}, headers=token)
        env.request("POST", "https://api.linear.app/graphql", json={"query": "{ viewer { name } }"})
        env.request("GET", env.request("GET", f"{BOX}/files/330238622083/content").headers["location"])
        attributes = {"attributes": json.dumps({"name": "a.bin", "parent": {"id": "0"}})}
        env.request("POST", "https://upload.box.com/api/2.0/files/content", data=attributes, files={"file": b"\xff\0"})
        reward = env.grade(answer="Done").reward
    line = as_messages(of_run(env.current_run, None))
    assert len(line["messages"]) == 11 and token["authorization"][7:] not in json.dumps(line)
    result, is_the_same = play_again(stage, task, line, tools="api")
    assert is_the_same and result.reward == reward == 1


def test_each_call_gets_its_own_id_and_a_result(stage):
    calls = [{"id": it, "function": {"name": "f", "arguments": {"n": it}}} for it in "ab"]
    asking, result = {"role": "assistant", "tool_calls": calls}, {"role": "tool", "tool_call_id": "b", "content": "B"}
    with stage.environment("company/slack") as env:
        env.current_run.end(transcript=[asking, result, asking, result, {"role": "assistant", "content": "Done"}])
    messages = of_run(env.current_run, None).messages
    results = {it["tool_call_id"]: it["content"] for it in messages if it["role"] == "tool"}
    assert [results.pop(it["id"]) for said in messages for it in said.get("tool_calls", ())] == [NO_RESULT, "B"] * 2


@pytest.mark.parametrize("has_a_model", [True, False])
def test_no_line_opens_the_runs_environment(stage, has_a_model):
    with stage.environment("company/slack") as env:
        secret = urlsplit(env.proxy_url).password
        env.current_run.answer = said = f"{env.id} and {secret}"
        env.current_run.end(transcript=[{"role": "assistant", "content": said}] * has_a_model)
        assert of_run(env.current_run, None).messages[-1]["content"] == "REDACTED and REDACTED"


def test_the_react_agents_tags_become_calls(stage, tmp_path):
    script = ["Hm.", f"<thinking>Post it.</thinking><action>{POST.format('hello')}</action>", "<done>Done</done>"]
    task = write_suite(tmp_path / "suite") / "greet.json"
    with model_server(script) as model:
        cli("bench", task, "--agent", "react", "--model", "m", "--base-url", model.url, "--out", tmp_path / "results")
    (line,) = map(as_messages, of_results(stage, tmp_path / "results", 1))
    system, _, call, result, answer = line["messages"]
    assert "<" not in system["content"] and "https://slack.com/api" in system["content"]
    assert (call["reasoning_content"], result["content"][:10], answer["content"]) == ("Post it.", '{"ok":true', "Done")
    assert play_again(stage, task, line)[0].passed


def test_the_results_of_a_release_are_exported(tmp_path):
    home = shutil.copytree(ROOT / "tests/stored/folders/0.1/home", tmp_path / "home")
    arguments = home / "benches/noop", "--format", "messages", "--out", tmp_path / "out"
    assert "--home" in cli("export", *arguments).stderr
    assert cli("export", *arguments, "--home", home).returncode == 0 and lines(tmp_path / "out")
