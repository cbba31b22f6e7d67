"""Taking a model's plain message to its task's scripted user, if it asks something."""

import re
from collections.abc import Collection

from soundstage.client.environment import Environment
from soundstage_replicas.tasks.asker import ASKER, MAX_QUESTION

NO_IDEA = "I cannot help with that. Ask me something else, or use your own judgement."

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_QUOTED = re.compile(r'"[^"\n]*"|\u201c[^\u201c\u201d\n]*\u201d|`[^`\n]*`|^>.*', re.MULTILINE)
_ASKS = re.compile(
    r"(?i)[?\uff1f\u061f](?![\w=])"  # but not the mark in a URL
    r"|\b(?:tell me|let me know|please (?:confirm|specify|clarify|provide|share|send|give))\b|\bquestions?:"
    r"|\bi(?:['\u2019]ll|['\u2019]d| will| still| just)? need (?:to know|more|some|the|your|a few)\b"
)
_SIGNS_OFF = re.compile(
    r"(?i)\banything (?:else|more|further)(?! (?:that )?i should)|\blet me know (?:if|whether|should)(?! i should)"
    r"|^\W*(?:(?:would|do) you (?:also )?(?:like|want|need)|want) me to\b(?!.* or )|^\W*(?:shall|should) i also\b"
    r"|(?:^|, ?)(?:(?:does|is) (?:that|this) )?(?:looks? |sounds? )?(?:right|good|ok|okay|help)\?"
)


def asks(text: str) -> bool:
    """Whether it wants something of the user. An offer of more, and a question that it only quotes, do not."""
    sentences = _SENTENCE_END.split(_QUOTED.sub("", text))
    return any(_ASKS.search(it) and not _SIGNS_OFF.search(it) for it in sentences)


def reply_to(env: Environment, text: str, heard: Collection[str]) -> list[str]:
    """What the user says to it. They repeat nothing, so that an answer which ends in a question stays the answer."""
    asker = next((it for it in env.info.services if it.name == ASKER), None)
    question = text[-MAX_QUESTION:]
    if not asker or not asks(question):
        return []
    response = env.request("POST", f"{asker.base_url}/ask", json={"question": question})
    answers = response.json()["answers"] if response.is_success else []
    return [it for it in answers if it not in heard] if heard else answers or [NO_IDEA]
