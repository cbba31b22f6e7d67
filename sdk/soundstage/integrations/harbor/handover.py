"""What the sidecar learns when the agent has stopped: its answer, and how it ended."""

import os
import re
import stat
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from soundstage.sandbox.overhearing import read_answer
from soundstage_replicas.store.records import Ending

MAX_ANSWER_BYTES = 16 * 2**20  # the size of its volume. Only a sparse file can be larger

# By the names of Harbor's exceptions. The first that fits counts, and a message can quote the agent, so an agent that
# prints a name gains nothing.
_ENDINGS: dict[Ending, str] = {
    "timed_out": "AgentTimeoutError",
    "crashed": "NonZeroAgentExitCodeError|AgentSafetyRefusalError|ContentPolicyViolationError",
    "turn_limit": "(?:ContextWindow|ContextLength|OutputToken|OutputLength)ExceededError",
    "cancelled": "CancelledError",
    "provider_error": r"(?:Unknown)?Api\w*Error|NetworkConnectionError|AgentAuthenticationError|ModelNotFoundError"
    r"|UnsupportedModelParametersError|litellm\.exceptions\.\w+",
}


class Handover(BaseModel):
    answer: str
    ending: Ending
    cause: str | None


def read_handover(answer: Path, trial: Path) -> Handover:
    """Harbor tells a sidecar nothing, but it writes what the agent raised into the `trial`'s folder."""
    recorded = trial / "exception.txt"
    ending, cause = ending_in(recorded.read_text("utf-8", "replace")) if recorded.exists() else ("finished", None)
    return Handover(answer=_read_answer(answer), ending=ending, cause=cause)


def ending_in(traceback: str) -> tuple[Ending, str]:
    for ending, names in _ENDINGS.items():
        if found := re.search(rf"^(?:\w+\.)*({names})(?::|$)", traceback, re.MULTILINE):
            return ending, f"Harbor recorded {found[1]}"
    return "crashed", "Harbor recorded an exception"


def _read_answer(path: Path) -> str:
    """Anything but a plain file is no answer: a link could lead to the assertions, and a pipe would never end."""
    with suppress(OSError), os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
        status = os.fstat(file.fileno())
        if stat.S_ISREG(status.st_mode) and status.st_size <= MAX_ANSWER_BYTES:
            return read_answer(file)
    return ""
