"""What a user of the `agent-diff` package does. test_agent_diff.py runs it where only loopback exists."""

import json
import time
from datetime import UTC, datetime

import pytest
import requests
from agent_diff import AgentDiff, BashExecutorProxy, CreateTestsRequest, PersistentWorkspace, PythonExecutorProxy

from soundstage import Soundstage
from tests.support.processes import cli, serving

SAYS_HELLO = {"assertions": [{"diff_type": "added", "entity": "messages", "where": {"message_text": "hello"}}]}
POST_HELLO = """
import requests
print(requests.post('https://slack.com/api/chat.postMessage', json={'channel': '#general', 'text': 'hello'}).text)
"""
WRITES = {
    "slack": ("https://slack.com/api/chat.postMessage", {"channel": "#general", "text": "Fresh"}, "messages"),
    "linear": (
        "https://api.linear.app/graphql",
        {"query": 'mutation { issueLabelCreate(input: {name: "Fresh"}) { issueLabel { name } } }'},
        "issue_labels",
    ),
    "calendar": ("https://www.googleapis.com/calendar/v3/calendars", {"summary": "Fresh"}, "calendars"),
    "box": ("https://api.box.com/2.0/folders", {"name": "Fresh", "parent": {"id": "0"}}, "box_folders"),
}
CALLS = {
    "curl": (BashExecutorProxy, "curl -s -X POST {url} -H 'Content-Type: application/json' -d '{body}'"),
    "requests": (PythonExecutorProxy, "import requests\nprint(requests.post({url!r}, json={body}).text)"),
    "urllib": (
        PythonExecutorProxy,
        "import urllib.request as web\n"
        "print(web.urlopen(web.Request({url!r}, {body!r}.encode(), {{'Content-Type': 'application/json'}})).read())",
    ),
}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("served")


@pytest.fixture(scope="module")
def client(home):
    key = json.loads(cli("keys", "create", "ada", "--home", home, "--json").stdout)["key"]
    with serving(home) as server:
        yield AgentDiff(api_key=key, base_url=server.url)


@pytest.fixture
def executor(client, tmp_path):
    def make(kind, env):
        return kind(env.environmentId, base_url=client.base_url, api_key=client.api_key, workspace_dir=str(tmp_path))

    return make


def company(client, service="slack", **options):
    return client.init_env(templateService=service, templateName=f"company/{service}", **options)


def output(executor, code):
    result = executor.execute(code)
    assert result["status"] == "success", result
    return result["stdout"]


def a_test(name, **fields):
    return {"name": name, "prompt": "Say hello", "type": "actionEval", "expected_output": SAYS_HELLO, **fields}


def test_quick_start(shared, client, home, executor):
    with Soundstage(home=home) as stage:
        stage.import_agent_diff(shared / "agent-diff")
    env = client.init_env(
        templateService="slack", templateName="slack_default", impersonateUserId="U01AGENBOT9", ttlSeconds=3600
    )
    run = client.start_run(envId=env.environmentId)
    assert json.loads(output(executor(PythonExecutorProxy, env), POST_HELLO))["ok"]
    [row] = client.diff_run(runId=run.runId).diff["inserts"]
    assert (row["__table__"], row["message_text"], row["user_id"]) == ("messages", "hello", "U01AGENBOT9")
    assert client.delete_env(env.environmentId).status == "deleted"

    made_up = client.init_env(templateService="slack", templateName="slack_default", impersonateUserId="U123")
    assert json.loads(output(executor(PythonExecutorProxy, made_up), POST_HELLO))["ok"]

    suites = client.list_test_suites().testSuites
    assert client.list_test_suites(name="Slack Bench").testSuites[0] in suites
    for suite in suites:
        test = client.get_test_suite(suite.id, expand=True).tests[0]
        env = client.init_env(testId=test.id)
        run = client.start_run(envId=env.environmentId, testId=test.id)
        verdict = client.evaluate_run(runId=run.runId)
        assert (verdict.status, verdict.passed) == ("failed", False)
        assert client.delete_env(envId=env.environmentId).status == "deleted"


def test_suites_tests_and_verdicts(client, executor):
    template = next(it for it in client.list_templates().templates if it.name == "company/slack")
    suite = client.create_test_suite(
        name="Greetings", description="Mine", tests=[a_test("first", environmentTemplate="company/slack")]
    )
    second = client.create_test(suite.id, a_test("second", environmentTemplate=str(template.id)))
    more = CreateTestsRequest(tests=[a_test("third", environmentTemplate=template.id)])
    assert [it.name for it in client.create_tests(suite.id, more).tests] == ["third"]
    assert [it.id for it in client.list_test_suites(visibility="private").testSuites] == [suite.id]
    assert [it.name for it in client.list_test_suites(suite_id=suite.id).testSuites] == ["Greetings"]
    assert [it.name for it in client.get_test_suite(suite.id, expand=True).tests] == ["first", "second", "third"]
    assert [it["prompt"] for it in client.get_test_suite(suite.id)["tests"]] == ["Say hello"] * 3
    assert client.get_test(second.id).expected_output["assertions"] == SAYS_HELLO["assertions"]

    env = client.init_env(testId=second.id)
    run = client.start_run(envId=env.environmentId, testId=second.id, testSuiteId=suite.id)
    assert client.get_results_for_run(run.runId).status == "running"
    output(executor(PythonExecutorProxy, env), POST_HELLO)
    assert client.evaluate_run(runId=run.runId).score == {"passed": 1, "total": 1, "percent": 100}
    since = client.diff_run(envId=env.environmentId, beforeSuffix=run.beforeSnapshot)
    assert since.diff == client.get_results_for_run(run.runId).diff
    removal = {"assertions": [{"diff_type": "removed", "entity": "messages"}]}
    assert not client.evaluate_run(runId=run.runId, expectedOutput=removal).passed
    assert "messages" in client.get_results_for_run(runId=run.runId).failures[0]


def test_a_saved_template_holds_what_was_done(client, executor):
    env = company(client)
    posted = json.loads(output(executor(PythonExecutorProxy, env), POST_HELLO))
    saved = client.create_template_from_environment(
        environmentId=env.environmentId, service="slack", name="greeted", description="Said hello", version="v2"
    )
    detail = client.get_template(saved.templateId)
    assert (detail.name, detail.description, detail.version) == ("greeted", "Said hello", "v2")
    history = f"curl -s 'https://slack.com/api/conversations.history?channel={posted['channel']}&limit=1'"
    by_name = {"templateService": "slack", "templateName": saved.templateName}
    for naming in {"templateId": detail.id}, {"templateSchema": detail.schemaName}, by_name:
        copy = client.init_env(**naming)
        assert json.loads(output(executor(BashExecutorProxy, copy), history))["messages"][0]["text"] == "hello"


@pytest.mark.parametrize("how", CALLS)
@pytest.mark.parametrize("service", WRITES)
def test_executors_reach_each_service(client, executor, service, how):
    (url, body, table), (kind, code) = WRITES[service], CALLS[how]
    env = company(client, service)
    run = client.start_run(envId=env.environmentId)
    assert "Fresh" in output(executor(kind, env), code.format(url=url, body=json.dumps(body)))
    assert table in {row["__table__"] for row in client.diff_run(runId=run.runId).diff["inserts"]}


def test_a_file_goes_from_the_workspace_to_box_and_back(client, executor):
    bash = executor(BashExecutorProxy, company(client, "box"))
    bash.write_workspace_file("note.txt", "Dear Box")
    form = """-F 'attributes={"name": "note.txt", "parent": {"id": "0"}}' -F file=@note.txt"""
    [file] = json.loads(output(bash, f"curl -s https://upload.box.com/api/2.0/files/content {form}"))["entries"]
    output(bash, f"curl -sL https://api.box.com/2.0/files/{file['id']}/content -o copy.txt")
    assert bash.read_workspace_file("copy.txt") == "Dear Box"
    assert "copy.txt" in bash.get_workspace_files()
    bash.destroy_workspace()


def test_executors_share_a_workspace(client, tmp_path):
    env = company(client)
    workspace = PersistentWorkspace(env.environmentId, str(tmp_path))
    bash = BashExecutorProxy(env.environmentId, base_url=client.base_url, workspace=workspace)
    output(bash, "curl -s https://slack.com/api/auth.test > me.json")
    assert json.loads(workspace.read_file("me.json"))["ok"]


def test_impersonation_by_email(client, executor):
    def viewer(env):
        query = (
            """-H 'Content-Type: application/json' -d '{"query": "{ viewer { email } users { nodes { email } } }"}'"""
        )
        return json.loads(output(executor(BashExecutorProxy, env), f"curl -s https://api.linear.app/graphql {query}"))

    seen = viewer(company(client, "linear"))["data"]
    other = next(it for it in seen["users"]["nodes"] if it != seen["viewer"])
    assert viewer(company(client, "linear", impersonateEmail=other["email"]))["data"]["viewer"] == other


def test_an_environment_expires(client):
    env = company(client, ttlSeconds=1)
    time.sleep(max(0, (env.expiresAt - datetime.now(UTC)).total_seconds()) + 0.1)
    reply = requests.get(f"{client.base_url}{env.environmentUrl}/auth.test")
    assert reply.status_code == 401
    assert "expired" in reply.json()["error"]


def test_keys_and_variables(client, monkeypatch):
    with pytest.raises(requests.HTTPError, match="401"):
        AgentDiff(api_key="wrong", base_url=client.base_url).list_templates()
    monkeypatch.setenv("AGENT_DIFF_BASE_URL", client.base_url)
    monkeypatch.setenv("AGENT_DIFF_API_KEY", client.api_key)
    assert AgentDiff().list_templates() == client.list_templates()
