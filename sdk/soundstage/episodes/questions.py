"""Taking a model's plain message to its task's scripted user, if it asks something."""

import re
from collections.abc import Collection

from soundstage.client.environment import Environment
from soundstage_replicas.tasks.asker import ASKER, MAX_QUESTION

NO_IDEA = "I cannot help with that. Ask me something else, or use your own judgement."

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_ASKS = re.compile(
    r"(?i)[?\uff1f\u061f](?![\w=])"  # but not the mark in a URL
    r"|\b(?:tell me|let me know|i need to know|please (?:confirm|specify|clarify|provide))\b"
)
_SIGNS_OFF = re.compile(r"(?i)\banything (?:else|more|further)\b|\blet me know if you (?:need|want|have|would|'d)")


def reply_to(env: Environment, text: str, heard: Collection[str]) -> list[str]:
    """What the user says to it. They repeat nothing, so that an answer which ends in a question stays the answer."""
    asker = next((it for it in env.info.services if it.name == ASKER), None)
    question = text[-MAX_QUESTION:]
    if not asker or not any(_ASKS.search(it) and not _SIGNS_OFF.search(it) for it in _SENTENCE_END.split(question)):
        return []
    response = env.request("POST", f"{asker.base_url}/ask", json={"question": question})
    answers = response.json()["answers"] if response.is_success else []
    return [it for it in answers if it not in heard] if heard else answers or [NO_IDEA]
