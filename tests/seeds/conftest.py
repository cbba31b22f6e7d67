import json
from importlib import import_module

import pytest

from soundstage_seeds.families.solving import asides, box, calendar, gmail, linear, slack, web


@pytest.fixture
def run(stage, tasks, monkeypatch):
    """Runs a solution in this process, so that a test can change how it works, and do something `then`."""

    def run(family, level="medium", then=lambda ask: None):
        task = tasks[family, level]
        *_, module, ask = task.document["solution"]
        for client in asides, box, calendar, gmail, linear, slack:
            for function in vars(client).values():
                getattr(function, "cache_clear", lambda: None)()
        with stage.environment(task=task) as env:

            def fetch(request):
                headers = {"content-type": request.get_header("Content-type", "application/x-www-form-urlencoded")}
                reply = env.request(request.get_method(), request.full_url, content=request.data, headers=headers)
                if reply.is_redirect:  # as to a file's content in Box
                    reply = env.request("GET", reply.headers["location"])
                assert reply.status_code < 300, reply.text
                return reply.content

            monkeypatch.setattr(web, "fetch", fetch)
            monkeypatch.setenv("SOUNDSTAGE_NOW", env.clock.now.isoformat())
            answer = import_module(module).solve(json.loads(ask))
            then(json.loads(ask))
            return env.grade(answer=answer)

    return run
