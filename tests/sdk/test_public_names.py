"""What the docs show exists, what a release's docs showed still does, and each public name explains itself."""

import inspect
import re
from importlib import import_module

import pytest
import typer

import soundstage
from soundstage.cli import app
from soundstage.client.world import Clock, Colleague
from soundstage.executors import Executor
from soundstage_proxy.control.handlers import HANDLERS
from tests.support.documented import shown_in
from tests.support.paths import ROOT

RELEASED = [line for path in sorted(ROOT.glob("tests/stored/names/*.txt")) for line in path.read_text().splitlines()]
# tests/integrations runs their samples.
NEED_AN_EXTRA = ("langchain", "openai_agents", "smolagents", "openenv", "skyrl", "trl")


def commands(command=None, words=()):
    command = command or typer.main.get_command(app)
    yield " ".join(words), command
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, (*words, name))


@pytest.fixture(scope="module")
def objects(stage):
    with stage.episode("company:launch_date", tools="api") as episode, episode.env.spawn(["true"], sealed=False) as bot:
        made = stage, episode, episode.env, episode.env.current_run, bot, episode.finish()
    return {type(it).__name__: it for it in made}


def exists(line, objects):
    kind, *words = line.split()
    match kind:
        case "flag":
            return any(words[0] in (*it.opts, *it.secondary_opts) for _, command in commands() for it in command.params)
        case "command":
            return " ".join(words) in dict(commands())
        case "route":
            return tuple(words) in {(it.method, re.sub(r"{\w+}", "{id}", it.path)) for it in HANDLERS}
        case "import":
            return words[0].endswith(NEED_AN_EXTRA) or hasattr(import_module(words[0]), words[1])
        case "attribute":
            return hasattr(objects[words[0]], words[1])
    parameters = inspect.signature(getattr(objects[words[0]], words[1])).parameters
    return words[2] in parameters or "options" in parameters


@pytest.mark.parametrize("names", [shown_in(ROOT), RELEASED], ids=["today", "released"])
def test_the_names_flags_and_routes_of_the_docs_exist(names, objects):
    assert len(names) > 150 and [it for it in names if not exists(it, objects)] == []


def documented_things():
    classes = [*(getattr(soundstage, name) for name in soundstage.__all__), Clock, Colleague, Executor]
    for owner in classes:
        yield owner, owner.__doc__, vars(owner).get("__init__") if hasattr(soundstage, owner.__name__) else None
        for base in (it for it in owner.__mro__ if it.__module__.startswith("soundstage.")):
            for name, member in vars(base).items():
                if not name.startswith("_") and (inspect.isfunction(member) or isinstance(member, property)):
                    yield f"{owner.__name__}.{name}", member.__doc__, member if inspect.isfunction(member) else None
    yield Executor, Executor.__doc__, Executor.__init__


def test_each_public_class_and_function_has_a_docstring_that_names_its_arguments():
    made_by_us = (
        soundstage.Environment,
        soundstage.Run,
        soundstage.Bot,
        soundstage.Episode,
        soundstage.Task,
        soundstage.Execution,
        soundstage.Rollout,
    )
    lacking = []
    for name, text, function in documented_things():
        arguments = list(inspect.signature(function).parameters)[1:] if function and name not in made_by_us else []
        lacking += [name] if not text else [(name, it) for it in arguments if not re.search(rf"\b{it}\b", text)]
    assert lacking == []
