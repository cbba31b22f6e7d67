"""A host that is closed is recorded in the run, and is a gap if a vendor has an API there."""

from contextlib import suppress
from datetime import timedelta

import httpx
import pytest

from soundstage import Soundstage
from soundstage.episodes.episode import Episode
from soundstage.pages.facts import read_facts
from soundstage.pages.run_page import render_run
from soundstage_replicas.runs import refused_hosts
from soundstage_replicas.store.records import RefusalRecord
from tests.support.calls import post
from tests.support.clients import http_client

SPEC = {"assertions": [{"diff_type": "added", "entity": "messages"}]}


def through_the_proxy(env, url):
    with http_client(env) as client, suppress(httpx.ProxyError):
        client.get(url)


def in_process(env, url):
    assert env.request("GET", url).status_code == 403


def with_the_tool(env, url):
    episode = Episode(env, keeps_environment=True)
    episode._give_tools("api")
    assert "give a whole https URL" in episode.step("call_api", {"method": "GET", "url": url})


@pytest.mark.parametrize("ask", [through_the_proxy, in_process, with_the_tool])
def test_they_are_counted_and_a_vendors_api_is_a_gap(stage, ask):
    with stage.environment("company/slack", spec=SPEC) as env:
        ask(env, "https://telemetry.invalid/")
        post(env, "Hello")
        for host in "telemetry.invalid", "slides.googleapis.com", "SLIDES.googleapis.com", "api.box.com":
            ask(env, f"https://{host}/x")
        verdict = env.grade()
    assert [(it.host, it.after_step, it.count) for it in verdict.refused_hosts] == [
        ("telemetry.invalid", 0, 2),
        ("slides.googleapis.com", 1, 2),
        ("api.box.com", 1, 1),
    ]
    assert [(it.step, it.service, it.operation) for it in verdict.gaps] == [(1, "google", "slides.googleapis.com")]
    assert (verdict.reward, len(env.steps())) == (1, 1)
    assert "telemetry.invalid" in render_run(read_facts(env.current_run))


@pytest.mark.parametrize(
    ("host", "is_gap"),
    [
        ("slides.googleapis.com", True),
        ("gmailmcp.googleapis.com", True),
        ("mcp.slack.com", True),
        ("mcp.linear.app", True),
        ("mcp.box.com", True),
        ("nonsense.googleapis.com", False),
        ("generativelanguage.googleapis.com", False),  # a model's, which needs --allow
    ],
)
def test_only_a_host_that_the_vendor_has_is_a_gap(stage, host, is_gap):
    with stage.environment(spec=SPEC) as env:
        through_the_proxy(env, f"https://{host}/mcp")
        assert len(env.grade().gaps) == is_gap


def test_each_run_has_its_own(stage):
    with stage.environment("company/slack") as env:
        runs = []
        for hosts in ["a.invalid"], [], ["a.invalid:8443"]:
            runs.append(env.start_run())
            for host in hosts:
                through_the_proxy(env, f"https://{host}/")
            runs[-1].end()
    assert [[it.host for it in run.result().refused_hosts] for run in runs] == [["a.invalid"], [], ["a.invalid:8443"]]


def test_there_is_a_limit_and_they_are_pruned(tmp_path, monkeypatch):
    monkeypatch.setattr(refused_hosts, "MAX_REFUSALS", 3)
    with Soundstage(home=tmp_path) as stage:
        with stage.environment("company/slack", spec=SPEC) as env:
            for number in range(5):
                in_process(env, f"https://{number}.invalid/")
            assert len(env.grade().refused_hosts) == 3
        stage.prune(timedelta(0))
        server = stage._own_server()
        assert server.wait(server.platform.store.records.count(RefusalRecord)) == 0
