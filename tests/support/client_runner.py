"""Runs commands against one embedded server, in a network with only loopback. One line of JSON in, one out."""

import json
import subprocess
import sys
from contextlib import contextmanager

from soundstage import Soundstage
from tests.support import offline
from tests.support.paths import ROOT


@contextmanager
def offline_runner():
    """Gives a function like `_run`. It saves starting the CLI, and so a server, for each command."""
    command = [*offline.UNSHARE, sys.executable, offline.__file__, sys.executable, "-m", __name__]
    with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as worker:

        def run(**job):
            print(json.dumps(job), file=worker.stdin, flush=True)
            reply = worker.stdout.readline()
            assert reply, "the runner has ended: see its standard error"
            return json.loads(reply)

        yield run


def _run(stage, template, command, sealed, folder):
    with stage.environment(template) as env:
        options = {"cwd": ROOT / "tests" / folder, "stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        try:
            done = env.run(command, sealed=sealed, timeout=60, **options)
        except subprocess.TimeoutExpired as error:
            done = subprocess.CompletedProcess(command, None, "", f"{error}\n{error.stderr}")
        return {
            "returncode": done.returncode,
            "stdout": done.stdout,
            "stderr": done.stderr,
            "inserts": env.diff().inserts,
            "gaps": [step.gap for step in env.steps() if step.gap],
        }


if __name__ == "__main__":
    with Soundstage() as embedded:
        for line in sys.stdin:
            print(json.dumps(_run(embedded, **json.loads(line))), flush=True)
