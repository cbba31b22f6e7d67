"""A small suite for tests of the runner."""

import json

POST = "curl -s https://slack.com/api/chat.postMessage -d channel=general -d text={}"


def write_suite(folder):
    """`greet` wants the word in its prompt posted, and `sum` wants an answer."""
    tasks = {
        "greet": {
            "prompt": "${word}",
            "templates": ["company/slack"],
            "vars": {"word": ["hello", "howdy"]},
            "assertions": [{"diff_type": "added", "entity": "messages", "where": {"message_text": "${word}"}}],
            "solution": POST.format("${word}"),
            "metadata": {"split": "train"},
        },
        "sum": {
            "prompt": "Six sevens?",
            "templates": ["company/calendar"],
            "now": "2026-03-02T17:30:00Z",
            "answer": {"regex": r"^42\s*$"},
            "solution": "echo 42",
            "metadata": {"split": "test"},
        },
    }
    folder.mkdir()
    for name, task in tasks.items():
        (folder / f"{name}.json").write_text(json.dumps(task))
    return folder
