"""Credentials stay away from the command, and out of all that is stored."""

import json

import pytest

from soundstage import Soundstage
from soundstage_replicas.wire.secret_shapes import redacted_command, redacted_text
from tests.support.bench_tasks import POST, write_suite
from tests.support.calls import BOX, SLACK, upload
from tests.support.processes import cli
from tests.support.shells import sh, write

CREDENTIALS = {
    "AWS_SECRET_ACCESS_KEY": "dummy1",
    "GITHUB_TOKEN": "dummy2",
    "PGPASSWORD": "1234",
    "npm_config__authToken": "dummy3",
    "DATABASE_URL": "postgres://db.example/app",
    "MIRROR": "https://ana:dummy4@mirror.example/simple",
    "ALERTS": "https://hooks.slack.com/services/T0/B0/dummy5",
    "OPENAI_API_KEY": "dummy6",
}
SETTINGS = {"MAX_TOKENS": "400", "TOKENIZERS_PARALLELISM": "false", "MONKEY": "see", "DOCS": "https://example.com/a"}


@pytest.fixture
def seen(env, monkeypatch):
    for name, value in (CREDENTIALS | SETTINGS).items():
        monkeypatch.setenv(name, value)

    def run(**options):
        given = dict(line.partition("=")[::2] for line in sh(env, "env", **options).splitlines())
        return {name: value for name, value in given.items() if name in CREDENTIALS | SETTINGS}

    return run


def holding(folder, *secrets):
    files = [it for it in folder.rglob("*") if it.is_file()]
    return {(it.name, secret) for it in files for secret in secrets if secret.encode() in it.read_bytes()}


@pytest.mark.parametrize("sealed", [None, False])
def test_credentials_are_withheld_and_named_in_one_line(seen, sealed, caplog):
    assert seen(sealed=sealed) == seen(sealed=sealed) == SETTINGS
    (line,) = caplog.messages
    assert all(name in line for name in (*CREDENTIALS, "--env NAME")) and "dummy" not in line


def test_a_providers_key_passes_when_its_host_is_allowed(seen, monkeypatch):
    with_key = {**SETTINGS, "OPENAI_API_KEY": "dummy6"}
    assert (seen(allow=["api.openai.com"]), seen(allow=["api.anthropic.com"])) == (with_key, SETTINGS)
    monkeypatch.setenv("OPENAI_BASE_URL", "http://localhost:11434/v1")
    assert (seen(allow=["localhost:11434"]), seen(allow=["localhost:9"])) == (with_key, SETTINGS)
    assert seen(variables={"GITHUB_TOKEN": "given"}) == {**SETTINGS, "GITHUB_TOKEN": "given"}


@pytest.mark.slow
def test_no_stored_or_exported_file_holds_a_secret(project, tmp_path, monkeypatch):
    secrets = "dummy-passed-1", "dummy-on-line-2", "dummy-argument-3", "dummy-hook-4", "dummy-header-5", "dummy-file-6"
    monkeypatch.setenv("MODEL_KEY", secrets[0])
    monkeypatch.setenv("SOUNDSTAGE_HOME", str(project / "made/home"))
    script = f"""
        . ./.env; all="$MODEL_KEY,$OTHER_TOKEN,$2,$FILE_SECRET"
        echo $all; echo $all >&2; echo $all > /tmp/log; {POST.format("$all")}
        curl -s https://hooks.slack.com/services/T0/B0/{secrets[3]} -d '{{}}'
        curl -s {SLACK}/auth.test -H 'X-Api-Key: {secrets[4]}'"""
    write(project, {"agent.sh": script, ".env": f"FILE_SECRET='{secrets[5]}'"})
    suite = write_suite(tmp_path / "suite")
    agent = "--env", "MODEL_KEY", "--env", f"OTHER_TOKEN={secrets[1]}", "--", "sh", "agent.sh", "--api-key", secrets[2]
    done = cli("run", "--task", suite / "greet.json", "--out", "made/result.json", *agent)
    assert ",".join(secrets[:3]) in done.stdout
    assert len(json.loads((project / "made/result.json").read_text())["diff"]["inserts"]) == 1
    for kind in "html", "har", "flows":
        assert cli("export", "--format", kind, "--out", f"made/export.{kind}").returncode == 0
    assert cli("bench", suite, "--agent", "command", "--out", "made/results", *agent).returncode == 0
    assert holding(project / "made", *secrets) == set()


def test_a_secret_that_the_task_asks_for_is_still_graded(stage):
    spec = {"answer": {"contains": "dummy-code-1"}}
    with stage.environment("company/slack", spec=spec) as env:
        sh(
            env,
            f"{POST.format('$B_TOKEN')}; echo $A_TOKEN",
            variables={"A_TOKEN": "dummy-code-1", "B_TOKEN": "dummy-code-2"},
        )
        assert env.grade().passed
        posted = {"diff_type": "added", "entity": "messages", "where": {"message_text": "dummy-code-2"}}
        assert env.grade({"assertions": [posted]}).passed


def test_a_token_of_ours_still_acts_as_its_user(env):
    script = f'curl -s {SLACK}/auth.test -H "Authorization: Bearer $HER_TOKEN"'
    assert json.loads(sh(env, script, variables={"HER_TOKEN": env.token("slack", "priya")}))["user"] == "priya"


def test_a_links_password_works_and_is_stored_nowhere(tmp_path):
    with Soundstage(home=tmp_path) as stage, stage.environment("company/box") as env:
        link = {"shared_link": {"access": "open", "password": "dummy-Link-pw1"}}
        url = env.request("PUT", f"{BOX}/files/{upload(env, 'a', b'a')}", json=link).json()["shared_link"]["url"]
        asked = (f"shared_link={url}&shared_link_password={it}" for it in ("dummy-Link-pw1", "dummy-Wrong-pw2"))
        stranger = {"authorization": f"Bearer {env.token('box', 'priya')}"}
        replies = [env.request("GET", f"{BOX}/shared_items", headers={"boxapi": it, **stranger}) for it in asked]
        assert [it.status_code for it in replies] == [200, 403]
        assert env.current_run.replay().divergence is None
    assert holding(tmp_path, "dummy-Link-pw1", "dummy-Wrong-pw2") == set()


@pytest.mark.parametrize(
    "words",
    [
        "agent|--api-key|{}",
        "agent|--token={}",
        "env|MY_SECRET={}|agent",
        "sh|-c|agent --password '{}' --fast",
        "curl|-u|ana:{}",
        "curl|-H|x-goog-api-key: {}",
        "agent|https://ana:{}@db.example",
        "agent|https://example.com/v1?key={}&a=1",
        'agent|--config|{{"api_key": "{}"}}',
    ],
)
def test_a_key_in_a_command_is_redacted(words):
    assert redacted_command(words.format("dummy123").split("|")) == words.format("REDACTED").split("|")


def test_other_words_stay_and_json_stays_json():
    words = [
        "agent",
        "--max-tokens",
        "400",
        "--key-file",
        "/etc/key",
        "--model",
        "gpt-5",
        "task-runner-0123456789abcdef",
    ]
    assert redacted_command(words) == words
    text = json.dumps(['curl "https://example.com?key=dummy123"\n', "-----BEGIN PRIVATE KEY-----\ndummy", "next"])
    assert json.loads(redacted_text(text)) == [
        'curl "https://example.com?key=REDACTED"\n',
        "-----BEGIN PRIVATE KEY-----REDACTED",
        "next",
    ]
