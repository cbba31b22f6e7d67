"""Keeping the user's secrets out of what a run leaves behind."""

import copy
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from soundstage.backends import Backend
from soundstage.sandbox.paths import entries, read_start
from soundstage_proxy.control import endpoints
from soundstage_proxy.control.messages.runs import AddSecrets
from soundstage_replicas.wire.fingerprints import MAX_FINGERPRINTS, Secrets, fingerprints
from soundstage_replicas.wire.secret_shapes import redacted_command, redacted_text, secrets_in_command, secrets_of

MIN_REMOTE_LENGTH = 16  # a shorter secret could be guessed from its fingerprint
MAX_DOTENV_BYTES = 100_000

_ASSIGNMENT = re.compile(r"""^\s*(?:export\s+)?(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S*))""", re.MULTILINE)


def secrets_within_reach(variables: Mapping[str, str], words: Sequence[str], folder: str | None) -> set[str]:
    """Those of some variables, of a command's words, and of the dotenv files in its working folder."""
    named = [*variables.items(), *(_dotenv_variables(folder) if folder else ())]
    return {*(secret for pair in named for secret in secrets_of(*pair)), *secrets_in_command(words)}


def _dotenv_variables(folder: str) -> Iterator[tuple[str, str]]:
    for entry in entries(folder):
        if entry.name.startswith(".env") or entry.name.endswith(".env"):
            for name, *values in _ASSIGNMENT.findall(
                read_start(entry.path, MAX_DOTENV_BYTES).decode("utf-8-sig", "replace")
            ):
                yield name, "".join(values)


def encodable(text: str) -> str:
    """Without lone surrogates, which no JSON can carry. An agent must not be able to void its run with one."""
    return text.encode(errors="replace").decode()


def _with_each_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _with_each_text(it, change) for key, it in value.items()}
    if isinstance(value, list):
        return [_with_each_text(it, change) for it in value]
    return change(value) if isinstance(value, str) else value


class Redaction:
    """The secrets that the commands of one environment could have seen."""

    def __init__(self) -> None:
        self._values: set[str] = set()
        self._all = Secrets()
        self._unknown_to_the_task = Secrets()

    def add(self, values: set[str], backend: Backend, environment_id: str, run_id: str | None) -> None:
        """The server strikes them from requests too."""
        if new := list(fingerprints(values - self._values)):
            sent = [it for it in new if backend.is_embedded or it.length >= MIN_REMOTE_LENGTH][:MAX_FINGERPRINTS]
            args = AddSecrets(env_id=environment_id, run_id=run_id, secrets=sent)
            struck = backend.call(endpoints.ADD_SECRETS, args).struck if sent else []
            self._unknown_to_the_task.add([*struck, *set(new).difference(sent)])
            self._all.add(new)
        self._values |= values

    def as_graded(self, value: Any) -> Any:
        """An answer or a spec, with the marks that the same secrets have in the rows."""
        return _with_each_text(value, lambda text: self._unknown_to_the_task.struck_text(encodable(text)))

    def command(self, words: Sequence[str]) -> list[str]:
        return [self._all.struck_text(encodable(it)) for it in redacted_command(words)]

    def text(self, text: str) -> str:
        return self._all.struck_text(redacted_text(encodable(text)))

    def messages(self, value: Any) -> Any:
        return _with_each_text(value, self.text)

    def files(self, files: Mapping[str, bytes]) -> dict[str, bytes]:
        shaped = {name: redacted_text(data.decode("latin-1")).encode("latin-1") for name, data in files.items()}
        return {self._all.struck_text(name): self._all.struck(data) for name, data in shaped.items()}

    def copy(self) -> "Redaction":
        """For a fork."""
        return copy.deepcopy(self)
