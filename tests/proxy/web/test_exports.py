"""`soundstage export`."""

import json
import subprocess
from base64 import b64decode
from urllib.parse import quote, urlsplit

import pytest
from mitmproxy.io import read_flows_from_paths
from typer.testing import CliRunner

from soundstage.cli import app
from tests.support.processes import MITMDUMP

POST = "https://slack.com/api/chat.postMessage"
BINARY = b"\xff\x00\xfe" * 40


def export(env, kind, folder):
    out = folder / f"run.{kind}"
    done = CliRunner().invoke(app, ["export", env.current_run.id, "--format", kind, "--out", str(out)])
    assert done.exit_code == 0, done.exception
    return out


def say(env, text):
    return env.request(
        "POST", POST, json={"channel": "#random", "text": text}, headers={"authorization": "Bearer xoxb-1"}
    )


@pytest.fixture(scope="module")
def env(stage):
    """An open environment whose agent gave away all that it knew."""
    with stage.environment("company") as env:
        say(env, f"Grüße {env.proxy_url} {env.id} {urlsplit(env.proxy_url).password}")
        parts = {
            "attributes": (None, json.dumps({"name": "a.bin", "parent": {"id": "0"}})),
            "file": BINARY + env.id.encode(),
        }
        uploaded = env.request("POST", "https://upload.box.com/api/2.0/files/content", files=parts).json()
        download = env.request("GET", f"https://api.box.com/2.0/files/{uploaded['entries'][0]['id']}/content")
        env.request("GET", download.headers["location"])
        env.request("GET", "https://api.box.com/2.0/files/404")
        yield env


@pytest.mark.parametrize("kind", ["flows", "har"])
def test_stock_mitmdump_reads_it(env, kind, tmp_path):
    again = tmp_path / "again"
    options = ["--no-server", "--set", f"confdir={tmp_path}", "-r", export(env, kind, tmp_path), "-w", again]
    subprocess.run([MITMDUMP, *options], check=True, capture_output=True, timeout=60)
    flows = read_flows_from_paths([again])
    assert [(it.request.url, it.response.status_code) for it in flows] == [
        (it.request.url, it.reply.status) for it in env.steps()
    ]
    assert flows[0].response.json()["message"]["text"].startswith("Grüße")
    assert flows[3].response.content == BINARY + b"REDACTED"


def test_a_har_entry_has_its_tags_and_changes(env, tmp_path):
    entries = json.loads(export(env, "har", tmp_path).read_text())["log"]["entries"]
    assert entries[0]["comment"] == "1: chat.postMessage #write"
    assert "INSERT INTO" in entries[0]["_changes"]
    assert b64decode(entries[3]["response"]["content"]["text"]).startswith(BINARY)


@pytest.mark.parametrize("kind", ["flows", "har", "html"])
def test_it_holds_no_credential(env, kind, tmp_path):
    data = export(env, kind, tmp_path).read_bytes()
    assert b"chat.postMessage" in data
    assert [it for it in (env.id, urlsplit(env.proxy_url).password, "xoxb-1") if it.encode() in data] == []


def test_a_closed_environments_proxy_url_is_struck_too(stage, tmp_path):
    with stage.environment("company/slack") as closed:
        say(closed, f"{closed.proxy_url} {quote(closed.proxy_url)}")
    text = export(closed, "har", tmp_path).read_text()
    assert closed.id not in text
    assert urlsplit(closed.proxy_url).password not in text
