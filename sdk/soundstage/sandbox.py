"""What an agent's process is given."""

import os
from collections.abc import Mapping
from pathlib import Path, PurePath

from soundstage_certs.trust import cached_client_files, client_variables
from soundstage_proxy.control.messages.environments import EnvInfo
from soundstage_replicas.errors import SoundstageError
from soundstage_replicas.store.contents import writing_to

_OPERATOR_VARIABLES = ("SOUNDSTAGE_API_KEY", "SOUNDSTAGE_URL", "SOUNDSTAGE_HOME")


class CannotSeal(SoundstageError):
    """This machine does not give us the namespaces. The command has not been started."""


def inheritable_variables() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _OPERATOR_VARIABLES}


def client_files(home: Path) -> Path:
    return home / "clients"


def workspaces(home: Path) -> Path:
    """The seal hides this with the rest of the data folder, apart from the one that a command works in."""
    return home / "workspaces"


def variables(info: EnvInfo, home: Path, inherited: Mapping[str, str]) -> dict[str, str]:
    with writing_to(home):
        folder = cached_client_files(client_files(home), info.ca_certificate, inherited)
    return variables_with_files(info, folder, inherited)


def variables_with_files(info: EnvInfo, folder: PurePath, inherited: Mapping[str, str]) -> dict[str, str]:
    return {
        **client_variables(info.proxy_url, folder, inherited),
        **info.token_variables,
        "SOUNDSTAGE_NOW": info.now.isoformat(),
        **({"SOUNDSTAGE_PROMPT": info.prompt} if info.prompt is not None else {}),
    }
