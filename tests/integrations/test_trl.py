"""The contract of TRL's environments, without torch. with_trl.py has the trainer itself."""

import inspect

import pytest
from transformers.utils import get_json_schema

from soundstage import BadInput
from soundstage.integrations.suites import shared_stage
from soundstage.integrations.trl import dataset, environment_factory, reward
from tests.integrations.episodes import POST, TITLE, write_suite
from tests.support import endings


def said(text):
    return [{"role": "assistant", "content": text}]


@pytest.mark.parametrize("tools", ["shell", "api"])
def test_the_public_methods_are_the_episodes_tools(tools):
    env = environment_factory(tools=tools)()
    names = [name for name, _ in inspect.getmembers(type(env), inspect.isfunction) if not name.startswith("_")]
    offered = [get_json_schema(getattr(env, it))["function"] for it in names if it != "reset"]
    with shared_stage(None).episode("company:launch_date", tools=tools) as episode:
        for ours, theirs in zip((it["function"] for it in episode.tools), offered, strict=True):
            assert (ours["name"], ours["parameters"]["required"]) == (theirs["name"], theirs["parameters"]["required"])
            assert ours["parameters"]["properties"].keys() == theirs["parameters"]["properties"].keys()


def test_instances_are_used_again_and_each_row_has_its_seed(tmp_path):
    rows, factory = dataset(write_suite(tmp_path / "suite", "good"), seeds=2), environment_factory()
    pool = [factory(), factory()]
    pool[0].reset(**rows[0])
    for row, word in zip(rows, ("apple", "pear"), strict=True):
        assert all(it.reset(**row).endswith(f"\n\ngood {word}") for it in pool) and TITLE not in str(row)
        assert '"ok":true' in pool[0].execute_bash(POST) and "`code`" in pool[1].execute_bash(7)
        assert reward(environments=pool, completions=[said(word)] * 2, prompts=[], **row) == [1, 0.5]
    assert shared_stage(None).environments() == []


@pytest.mark.parametrize("case", endings.WITHOUT_A_PROVIDER, ids=lambda case: case.name)
def test_an_ending_has_the_verdict_that_it_has_everywhere(case, tmp_path):
    endings.prepare(case, shared_stage(None))
    env, last = environment_factory()(), endings.conversation(case)[-1]
    env.reset(**dataset(endings.write_task(tmp_path / "suite"))[0])
    env.execute_bash(case.work)
    completion = said(last) if isinstance(last, str) else [{"role": "assistant", **last}]
    assert (reward([env], [completion]), endings.stored(shared_stage(None))) == ([case.reward], case.expected)


def test_bad_options_are_refused():
    for make, options, cause in (
        (dataset, {"seeds": 0}, "at least 1"),
        (dataset, {"tools": "api"}, "tools"),
        (environment_factory, {"max_turns": 3}, "max_tool_calling_iterations"),
    ):
        with pytest.raises(BadInput, match=cause):
            make(**options)
