"""Agent-Diff's recorded conversation with its own server, held again with ours."""

import json
import re
from pathlib import Path

import httpx
import pytest

from soundstage_replicas.documents import read_document
from tests.support.processes import serving

CORRECTIONS = {
    (it["route"], it["case"]): it for it in read_document(Path(__file__).with_name("platform_corrections.yaml"))
}
ID_KEYS = ("id", "environmentId", "runId", "beforeSnapshot")
OUTCOME_KEYS = ("status", "passed")


@pytest.fixture(scope="module")
def recorded(shared):
    return json.loads((shared / "agent-diff-formats/platform-api.json").read_bytes())


@pytest.fixture(scope="module")
def conversation(recorded, benchmark_stage):
    """Sends the examples in order. Gives our replies, and a function that sends more with our ids for theirs."""
    ids = {}

    def send(method, path, body=None):
        text = body if body is None or isinstance(body, str) else json.dumps(body)
        for theirs, ours in ids.items():
            path, text = path.replace(theirs, ours), text and text.replace(theirs, ours)
        return client.request(method, path, content=text, headers={"content-type": "application/json"})

    with serving(benchmark_stage.home) as server, httpx.Client(base_url=server.url, trust_env=False) as client:
        replies = []
        for example in recorded["examples"]:
            replies.append(send(**example["request"]))
            ids = dict(_paired_ids(example["response"]["body"], replies[-1].json())) | ids
            if (example["route"], example["case"]) == ("POST /startRun", "ok, no test"):
                # The recording leaves out what its agent did.
                path = f"/api/env/{example['request']['body']['envId']}/services/slack/chat.postMessage"
                assert send("POST", path, {"channel": "C01ABCD1234", "text": "hello"}).json()["ok"]
        yield replies, send


def _paired_ids(theirs, ours):
    if isinstance(theirs, dict) and isinstance(ours, dict):
        for key in theirs.keys() & ours.keys():
            yield from [(theirs[key], ours[key])] if key in ID_KEYS else _paired_ids(theirs[key], ours[key])
    elif isinstance(theirs, list):
        named = {it["name"]: it for it in ours if "name" in it and isinstance(it, dict)}
        for item in theirs:
            if isinstance(item, dict) and "name" in item:
                yield from _paired_ids(item, named.get(item["name"]))


def differences(theirs, ours, place=""):
    """Where ours lacks a key or has another type. It may have more keys, and a null of theirs tells no type."""
    if theirs is None:
        return set()
    if type(theirs) is not type(ours) or (theirs and not ours and isinstance(theirs, list)):
        return {place}
    if isinstance(theirs, dict):
        found = (
            differences(it, ours[key], f"{place}.{key}") if key in ours else {f"{place}.{key}"}
            for key, it in theirs.items()
        )
        return set().union(*found)
    if isinstance(theirs, list) and theirs:
        return set().union(*(differences(theirs[0], it, f"{place}[]") for it in ours))
    return set()


def test_replies_match_the_examples_apart_from_the_corrections(recorded, conversation):
    assert len(recorded["examples"]) == 69
    found = {}
    for example, reply in zip(recorded["examples"], conversation[0], strict=True):
        theirs, ours = example["response"], reply.json()
        departure = {"status": reply.status_code}
        if reply.status_code == theirs["status"]:
            if places := differences(theirs["body"], ours):
                departure["differs"] = sorted(places)
            elif values := {
                it: ours[it] for it in OUTCOME_KEYS if theirs["body"].get(it, ours.get(it)) != ours.get(it)
            }:
                departure["values"] = values
        if departure != {"status": theirs["status"]}:
            found[example["route"], example["case"]] = departure
        assert reply.is_success or ours["detail"]
    assert found == {
        key: {name: it[name] for name in ("status", "differs", "values") if name in it}
        for key, it in CORRECTIONS.items()
    }


def test_direct_routes_refuse_a_closed_or_unknown_environment_alike(recorded, conversation):
    assert len(recorded["service_mount_errors"]) == 2
    for example in recorded["service_mount_errors"]:
        reply = conversation[1]("GET", example["path"])
        assert (reply.status_code, reply.json()["ok"]) == (example["status"], False)
        assert not differences(example["body"], reply.json())
        assert example["body"]["error"].split()[-1] in reply.json()["error"]


@pytest.mark.parametrize(
    ("route", "type_name"),
    [
        ("GET /templates", "TemplateEnvironmentListResponse"),
        ("GET /templates/{template_id}", "TemplateEnvironmentDetail"),
        ("POST /templates/from-environment", "CreateTemplateFromEnvResponse"),
        ("GET /testSuites", "TestSuiteListResponse"),
        ("POST /testSuites", "CreateTestSuiteResponse"),
        ("GET /testSuites/{suite_id}", "TestSuiteDetail"),
        ("POST /testSuites/{suite_id}/tests", "CreateTestsResponse"),
        ("GET /tests/{test_id}", "Test"),
        ("POST /initEnv", "InitEnvResponse"),
        ("DELETE /env/{env_id}", "DeleteEnvResponse"),
        ("POST /startRun", "StartRunResponse"),
        ("POST /diffRun", "DiffRunResponse"),
        ("POST /evaluateRun", "EndRunResponse"),
        ("GET /results/{run_id}", "TestResultResponse"),
    ],
)
def test_replies_have_the_fields_of_the_typescript_types(shared, recorded, conversation, route, type_name):
    types = json.loads((shared / "agent-diff-formats/sdk-api.json").read_bytes())["typescript"]["types"]
    reply = next(ours for it, ours in zip(recorded["examples"], conversation[0], strict=True) if it["route"] == route)
    assert set(re.findall(r"(\w+):", types[type_name])) - reply.json().keys() == set()
