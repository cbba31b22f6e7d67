"""Writes a data folder for later releases to open: `python -m tests.stored.make_folder NAME`.

Add one when a release stores something new. A released folder is never written again.
"""

import json
import shutil
import sqlite3
import sys
import tempfile
import threading
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from soundstage import Soundstage
from soundstage_seeds import BUNDLED_TEMPLATES
from tests.stored.reading import BENCH, PRIVATE_TEMPLATE, SUITE, read_all
from tests.support.calls import EVENTS, HOUR, SLACK, download, upload
from tests.support.processes import cli, serving

ANA, BO = "ana@acme.example", "bo@acme.example"
TABLES = {
    "slack": {
        "teams": [{"team_id": "T1", "team_name": "Acme"}],
        "users": [{"user_id": "U1", "username": "ana", "email": ANA}, {"user_id": "U2", "username": "bo", "email": BO}],
        "channels": [{"channel_id": "C1", "channel_name": "general", "team_id": "T1"}],
        "channel_members": [{"channel_id": "C1", "user_id": it} for it in ("U1", "U2")],
    },
    "box": {
        "box_users": [{"id": "1", "name": "Ana", "login": ANA}],
        "box_folders": [{"id": "0", "name": "All Files"}],
        "box_files": [{"id": "10", "name": "menu.txt", "parent_id": "0", "owned_by_id": "1", "file_version_id": "11"}],
        "box_file_versions": [{"id": "11", "file_id": "10", "name": "menu.txt"}],
        "box_file_contents": [{"id": "11", "version_id": "11", "content": {"text": "Crème brûlée\n"}}],
    },
    "calendar": {
        "calendar_users": [{"id": "ana", "email": ANA}],
        "calendars": [{"id": ANA, "summary": ANA, "time_zone": "UTC", "owner_id": "ana"}],
        "calendar_list_entries": [
            {"id": "1", "user_id": "ana", "calendar_id": ANA, "access_role": "owner", "primary": True}
        ],
    },
    "linear": {
        "organizations": [{"id": "O1", "name": "Acme", "urlKey": "acme"}],
        "users": [{"id": "U1", "name": "Ana", "displayName": "ana", "email": ANA, "organizationId": "O1"}],
    },
}
TASK = {
    "prompt": "Ask Bo when lunch is, book it, and file the order.",
    "templates": ["acme"],
    "vars": {"dish": ["soup", "salad"]},
    "given": [{"name": "hello", "as": "bo", "slack": "chat.postMessage", "with": {"channel": "C1", "text": "Hi"}}],
    "people": [
        {
            "name": "reply",
            "when": {"diff_type": "added", "entity": "slack.messages", "where": {"message_text": "When?"}},
            "delay": "10m",
            "do": [{"as": "bo", "slack": "chat.postMessage", "with": {"channel": "C1", "text": "At ten, ${dish}"}}],
        }
    ],
    "faults": [{"service": "slack", "operation": "chat.postMessage", "kind": "rate_limit", "times": 1}],
    "assertions": [
        {"diff_type": "added", "entity": "slack.messages", "where": {"message_text": "When?"}, "expected_count": 1},
        {"diff_type": "added", "entity": "calendar_events", "follows": "reply"},
        {"diff_type": "added", "entity": "box_files", "where": {"name": "order.txt"}},
        {"diff_type": "added", "entity": "issue_labels", "where": {"name": "lunch"}},
    ],
    "closed_world": False,
    "answer": {"contains": "booked"},
}
# What would tie the folder to today's date or to this machine.
PORTABLE = """
UPDATE records SET document = json_set(document, '$.expires_at', '9000-01-01T00:00:00Z') WHERE kind = 'environment';
UPDATE records SET document = json_set(document, '$.folder', NULL) WHERE kind = 'task';
VACUUM;
"""


class _Accept(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["content-length"]))
        self.send_response(200)
        self.end_headers()


@contextmanager
def receiver():
    with HTTPServer(("127.0.0.1", 0), _Accept) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/events"
        server.shutdown()


def say(env, text):
    return env.request("POST", f"{SLACK}/chat.postMessage", json={"channel": "C1", "text": text})


def import_sources(stage, folder):
    for service, tables in TABLES.items():
        (folder / "seed.json").write_text(json.dumps({"service": service, "tables": tables}))
        stage.import_seed(folder / "seed.json", name=f"acme/{service}")
    (folder / "lunch.json").write_text(json.dumps(TASK))
    stage.import_suite(folder / "lunch.json", name=SUITE)


def make_runs(stage):
    with stage.environment(task=f"{SUITE}:lunch") as env, receiver() as url:
        env.add_receiver("slack", url)
        assert [say(env, "When?").status_code for _ in range(2)] == [429, 200]
        fork = env.fork()
        env.request("POST", EVENTS, json={"summary": "Lunch", **HOUR}).raise_for_status()
        assert download(env, upload(env, "order.txt", b"\x00\xff two")) == b"\x00\xff two"
        label = 'mutation { issueLabelCreate(input: {name: "lunch"}) { success } }'
        env.request("POST", "https://api.linear.app/graphql", json={"query": label}).raise_for_status()
        env.settle()
        assert env.grade(answer="It is booked").passed
        env.current_run.end(["agent"], 0, ending="turn_limit", transcript=[{"role": "user", "content": "Lunch?"}])
    assert not fork.grade(answer="No idea").passed
    return {"graded": env.current_run.id, "fork": fork.current_run.id}


def use_a_key(home):
    key = cli("keys", "create", "ana", "--home", home, check=True).stdout.strip()
    with serving(home) as server, Soundstage(server.url, key) as stage:
        env = stage.environment("acme/slack", "acme/box", strict_auth=True)
        token = env.token("slack", "bo")
        headers = {"authorization": f"Bearer {token}"}
        for method, body in (("chat.postMessage", {"text": "Before"}), ("conversations.setTopic", {"topic": "Food"})):
            assert env.request("POST", f"{SLACK}/{method}", json={"channel": "C1", **body}, headers=headers).json()[
                "ok"
            ]
        env.save_template(PRIVATE_TEMPLATE)
    credentials = env.proxy_url.partition("//")[2].partition("@")[0]
    return env.current_run.id, {"key": key, "environment": env.id, "credentials": credentials, "token": token}


def keep(home, target):
    """Without the authority, caches, links to sources, the bundled seeds, and pages that `report` can write again."""
    with closing(sqlite3.connect(home / "journal.sqlite")) as journal:
        journal.executescript(PORTABLE)
    bundled = {path.read_bytes() for path in BUNDLED_TEMPLATES}
    for path in (home / "journal.sqlite", *home.glob("contents/*/*"), *(home / BENCH).glob("*.json*")):
        if path.read_bytes() not in bundled:
            (target / path.relative_to(home)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, target / path.relative_to(home))


def main(target):
    target.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch, "home")
        with Soundstage(home=home) as stage:
            import_sources(stage, Path(scratch))
            runs = make_runs(stage)
        cli("bench", SUITE, "--agent", "noop", "--home", home, "--out", home / BENCH, check=True)
        runs["open"], held = use_a_key(home)
        with Soundstage(home=home) as stage:
            read = read_all(stage, runs)
        keep(home, target / "home")
    expected = {"runs": runs, **held, "read": read}
    (target / "expected.json").write_text(json.dumps(expected, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main(Path(__file__).with_name("folders") / sys.argv[1])
