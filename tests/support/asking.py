"""A task whose user withholds the channel and the word."""

import json

ASK = "https://asker.soundstage.invalid/ask"
TASK = {
    "prompt": "Post the password of the day.",
    "templates": ["company/slack"],
    "vars": {"word": ["quince", "medlar"]},
    "asker": [
        {"about": ["which channel", "where"], "says": "Put it in #incidents."},
        {"about": "password", "says": "It is ${word}"},
    ],
    "assertions": [
        {
            "diff_type": "added",
            "entity": "messages",
            "where": {"channel_id": "C0INCIDENT1", "message_text": "${word}"},
            "expected_count": 1,
        }
    ],
    "solution": (
        f"""word=$(curl -s {ASK} -d '{{"question": "What is the password?"}}' | sed 's/.*It is //; s/".*//'); """
        "curl -s https://slack.com/api/chat.postMessage -d channel=C0INCIDENT1 -d text=$word"
    ),
}


def write_task(folder, **changes):
    path = folder / "ask.json"
    path.write_text(json.dumps(TASK | changes))
    return path


def posting(text):
    """The arguments of `call_api`."""
    form = {"channel": "C0INCIDENT1", "text": text}
    return {"method": "POST", "url": "https://slack.com/api/chat.postMessage", "form": form}
