"""Runs a command as a reader of the docs would, but offline, and with a scripted model behind the OPENAI_* variables.

A script maps words of a prompt to the model's replies in that conversation, so conversations may run side by side.
"""

import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path

from tests.support.model_server import model_server, refusal
from tests.support.offline import run_offline
from tests.support.paths import ROOT


def run_as_reader(command, folder, home, script=None, variables=None):
    path = os.pathsep.join((str(Path(sys.executable).parent), os.environ["PATH"]))
    inherited = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    env = {**inherited, "PATH": path, "SOUNDSTAGE_HOME": str(home), **(variables or {})}
    env.pop("PYTHONDONTWRITEBYTECODE", None)  # uv compiles nothing, so each of many starts would do it all again
    # A loopback server is reachable only from inside the namespace, so this module starts it there.
    wrapper = [sys.executable, "-m", __name__, json.dumps(script or {}), folder]
    done = run_offline(*wrapper, *command, cwd=ROOT, env=env, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def _reply(script, body):
    asked = json.dumps([message["content"] for message in body["messages"] if message["role"] == "user"])
    turn = sum(message["role"] == "assistant" for message in body["messages"])
    replies = next((replies for words, replies in script.items() if words in asked), [])
    return replies[turn] if turn < len(replies) else refusal(400, f"the model's script has no turn {turn} for {asked}")


def _main(script, folder, *command):
    with model_server(partial(_reply, json.loads(script))) as model:
        variables = {"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": "scripted-key", "OPENAI_MODEL": "scripted"}
        return subprocess.run(command, cwd=folder, env={**os.environ, **variables}).returncode


if __name__ == "__main__":
    sys.exit(_main(*sys.argv[1:]))
