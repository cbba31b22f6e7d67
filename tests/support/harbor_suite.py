"""A folder of tasks with all that an export must carry: a seed file, `given`, an asker, and code with its data."""

import json

from tests.support.processes import cli

AWKWARD = "Costs $5, $HOME and $${HOME}: \"a\" 'b' `c` \\d\té\x7f\u2028😀"  # `$${` is a task's way to write `${`
SEED = {
    "service": "slack",
    "now": "2026-03-02T17:00:00Z",
    "tables": {
        "teams": [{"team_id": "T1", "team_name": "Acme"}],
        "users": [{"user_id": "U1", "username": "ana", "email": "ana@acme.example"}],
        "channels": [{"channel_id": "C1", "channel_name": "general", "team_id": "T1"}],
        "channel_members": [{"channel_id": "C1", "user_id": "U1"}],
    },
}
REPLY = {
    "title": "A title that gives it away",
    "prompt": "Reply to ${question.ts} with ${word}. " + AWKWARD,
    "templates": ["worlds/slack.json"],
    "vars": {"word": ["it's $yes", "no"]},
    "given": [{"name": "question", "slack": "chat.postMessage", "with": {"channel": "C1", "text": "Well?"}}],
    "assertions": [
        {
            "diff_type": "added",
            "entity": "messages",
            "where": {"parent_id": "${question.ts}", "message_text": "${word}"},
        }
    ],
    "check": "checks.answer:is_right",
    "solution": "python solve.py ${question.ts} ${word}",
    "metadata": {"split": AWKWARD.replace("$${", "{")},
}
POSTED = {"diff_type": "added", "entity": "messages", "where": {"message_text": "hello"}, "expected_count": 1}
POST = "curl -sS https://slack.com/api/chat.postMessage -d channel=general -d text=hello"
HELLO = {"prompt": "Say hello", "templates": ["worlds/slack.json"], "assertions": [POSTED], "solution": POST}
ASK = {
    "prompt": "Find out my favourite fruit",
    "templates": ["worlds/slack.json"],
    "asker": [{"about": "fruit", "says": "Medlar"}],
    "answer": {"contains": "Medlar"},
    "solution": """curl -sS https://asker.soundstage.invalid/ask -d '{"question": "Which fruit?"}'""",
}
FILES = {
    "worlds/slack.json": json.dumps(SEED),
    "reply.json": json.dumps(REPLY),
    "ask.json": json.dumps(ASK),
    "hello.json": json.dumps(HELLO),
    "On the real clock.json": json.dumps({**HELLO, "now": "wall"}),
    "checks/answer.py": """
from pathlib import Path

def is_right(run):
    return run.answer.strip() == Path(__file__).with_name("expected.txt").read_text()
""",
    "checks/expected.txt": "Swordfish on 2026-03-02",
    "solve.py": """
import datetime, sys
from helpers.slack import post

post(channel="C1", thread_ts=sys.argv[1], text=sys.argv[2])
print(open("data/fish.txt").read(), "on", datetime.datetime.now(datetime.timezone.utc).date())
""",
    "helpers/__init__.py": "",
    "helpers/slack.py": """
import urllib.parse, urllib.request

def post(**form):
    urllib.request.urlopen("https://slack.com/api/chat.postMessage", urllib.parse.urlencode(form).encode())
""",
    "data/fish.txt": "Swordfish",
    "data/private.txt": "Nothing names this",
    ".env": "KEY=dummy",
}


def write_suite(folder):
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def export(suite, out, *arguments, **options):
    done = cli("task", "export", suite, "--format", "harbor", "--out", out, *arguments, **options)
    assert done.returncode == 0, done.stderr
    return out
