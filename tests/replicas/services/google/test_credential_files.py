"""Unmodified programs find a file to sign in with, and a browser to consent."""

import json
import sys
from pathlib import Path

import pytest

from soundstage import BashExecutor
from soundstage.cli.settings import Format, prepare
from soundstage_certs import credentials
from tests.conftest import require
from tests.replicas.services.google.signing_in import CALENDAR, PRIYA, SAM
from tests.support.offline import can_seal

KEY = "GOOGLE_APPLICATION_CREDENTIALS"
COMPANY = "--template", "company/calendar", "--user", "sam", "--strict-auth", "--impersonation"
PROGRAM = f"""
import os, pathlib, google.auth
from google.auth.transport.requests import Request
from google.oauth2 import id_token
from google.oauth2.credentials import Credentials
from google_auth_oauthlib.flow import InstalledAppFlow
from googleapiclient.discovery import build

def who(credentials):
    return build("calendar", "v3", credentials=credentials).calendars().get(calendarId="primary").execute()["id"]

flow = InstalledAppFlow.from_client_secrets_file(os.environ["GOOGLE_OAUTH_CREDENTIALS"], ["openid", "{CALENDAR}"])
agreed = flow.run_local_server(port=0, timeout_seconds=30)
assert agreed.valid and id_token.verify_oauth2_token(agreed.id_token, Request(), agreed.client_id)["sub"]
robot, saved = google.auth.default()[0], Credentials.from_authorized_user_file(os.environ["GOOGLE_TOKEN_FILE"])
assert [*map(who, (agreed, saved, robot, robot.with_subject("{PRIYA}")))] == [*["{SAM}"] * 3, "{PRIYA}"]
pathlib.Path(os.environ["GOOGLE_TOKEN_FILE"]).write_text(agreed.to_json())
"""


def check(result):
    assert (result["gaps"], result["refusedHosts"], result["diff"]["inserts"]) == ([], [], [])


@pytest.mark.slow
def test_python_signs_in_each_way(run_agent):
    check(run_agent(*COMPANY, "--", sys.executable, "-c", PROGRAM))


@pytest.mark.slow
def test_node_signs_in_each_way(run_agent, node_scripts):
    check(run_agent(*COMPANY, "--", "node", node_scripts / "google_sign_in.js"))


@pytest.mark.parametrize("sealed", [True, False])
def test_the_users_own_key_stays_only_if_it_is_passed(stage, monkeypatch, sealed):
    require(not sealed or can_seal(), "needs unprivileged namespaces")
    monkeypatch.setenv(KEY, "/home/me/real.json")
    with stage.environment("company/calendar") as env:
        options = {"shell": True, "sealed": sealed, "capture_output": True, "text": True}
        assert json.loads(env.run(f'cat "${KEY}"', **options).stdout)["type"] == "service_account"
        assert env.run(f'echo "${KEY}"', variables={KEY: "/mine.json"}, **options).stdout == "/mine.json\n"


def test_without_google_no_file_is_named_and_its_sign_in_can_be_allowed(stage):
    with stage.environment("company/slack") as env:
        assert env.variables({}).keys().isdisjoint([KEY, "BROWSER"])
        assert env.run(["true"], allow=["oauth2.googleapis.com", "accounts.google.com"]).returncode == 0


def test_sealed_code_keeps_its_own_files_and_sees_no_others(stage):
    require(can_seal(), "needs unprivileged namespaces")
    with stage.environment("company/calendar", strict_auth=True) as other, stage.environment("company") as env:
        others = other.variables()["GOOGLE_TOKEN_FILE"]
        with BashExecutor(env) as bash, BashExecutor(env) as second:
            assert bash.execute('echo renewed > "$GOOGLE_TOKEN_FILE"').exit_code == 0
            assert bash.execute(f'cat "$GOOGLE_TOKEN_FILE" {others}').stdout == "renewed\n"
            assert "authorized_user" in second.execute('cat "$GOOGLE_TOKEN_FILE"').stdout
    with stage.environment("company/slack") as env:
        assert env.run(["cat", others], capture_output=True).stdout == b""


def test_files_are_put_in_a_sealed_commands_own_home_and_never_in_the_users(stage, tmp_path, monkeypatch):
    require(can_seal(), "needs unprivileged namespaces")
    monkeypatch.setenv("HOME", str(tmp_path))
    compare = 'cmp -s ~/.config/gspread/service_account.json "$GOOGLE_SERVICE_ACCOUNT_FILE"'
    with stage.environment("company/drive") as env:
        assert [env.run(compare, shell=True, sealed=it).returncode for it in (True, False)] == [0, 2]
    assert not (tmp_path / ".config").exists()


def test_no_file_lands_outside_that_home_or_on_what_is_there(tmp_path):
    (home := tmp_path / "home").mkdir()
    (tmp_path / "key.json").write_text("{}")
    (home / "own").write_text("mine")
    (home / "link").symlink_to(tmp_path)
    places = "in/side", "own", "own/below", "link/out", "../above", str(tmp_path / "elsewhere")
    credentials.copy_to_home(tmp_path, dict.fromkeys(places, "KEY"), home)
    assert {it.name for it in tmp_path.iterdir()} == {"key.json", "home"}
    assert [(home / it).read_text() for it in places[:2]] == ["{}", "mine"]


@pytest.mark.parametrize("own_folder", [False, True])
def test_a_container_finds_the_files_in_its_volume(stage, tmp_path, own_folder):
    with stage.environment("company/calendar") as env:
        settings = prepare(env, Format.DOCKER, tmp_path if own_folder else None, None, None)
    key, browser = (settings.files / Path(settings.variables[it]).relative_to("/soundstage") for it in (KEY, "BROWSER"))
    assert json.loads(key.read_text())["private_key"].startswith("-----BEGIN")
    assert [it.stat().st_mode & 0o007 for it in (key, key.parent, browser)] == [4, 5, 5]
