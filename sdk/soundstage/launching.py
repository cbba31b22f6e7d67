"""Starting an agent's command, sealed where it can be."""

import logging
import os
import subprocess
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from soundstage import sandbox
from soundstage.backend import Backend
from soundstage.processes import run_process
from soundstage_proxy.control.messages.environments import EnvInfo

if TYPE_CHECKING:
    from soundstage.relay import Network

logger = logging.getLogger(__name__)

Command = Sequence[str | os.PathLike[str]]

TIMED_OUT, INTERRUPTED = 124, 130  # as a shell has them


def as_shell_code(return_code: int) -> int:
    return return_code if return_code >= 0 else 128 - return_code


@dataclass
class Launch:
    backend: Backend
    info: EnvInfo
    home: Path
    command: Command
    allow: Sequence[str]
    variables: Mapping[str, str]
    sealed: bool | None  # None means where the machine allows
    hidden: list[Path] | None  # besides what is always hidden; None hides nothing at all
    was_sealed: bool = False
    # For another thread, while it runs.
    started: threading.Event = field(default_factory=threading.Event)
    process: "subprocess.Popen[Any] | None" = None
    network: "Network | None" = None

    def run(self, **options: Any) -> "subprocess.CompletedProcess[Any]":
        inherited = {**sandbox.inheritable_variables(), **self.variables}
        if self.sealed is not False:
            try:
                self.was_sealed = True
                return self._run_sealed(inherited, options)
            except sandbox.CannotSeal as error:
                self.was_sealed = False
                if self.sealed:
                    raise
                _warn_once(f"{error}, so it runs with proxy variables alone; see `soundstage doctor`")
        variables = {**inherited, **sandbox.variables(self.info, self.home, inherited)}
        return run_process(self.command, self._note_process, env=variables, **options)

    def _run_sealed(
        self, inherited: Mapping[str, str], options: Mapping[str, Any]
    ) -> "subprocess.CompletedProcess[Any]":
        # Imported here, so that `import soundstage` does not load the server.
        from soundstage import relay
        from soundstage.sealing import run_sealed

        inside = self.info.model_copy(update={"proxy_url": relay.proxy_url_inside(self.info.proxy_url)})
        variables = {**inherited, **sandbox.variables(inside, self.home, inherited)}
        routes = relay.plan_routes(self.info.proxy_url, [*self.info.allowed_hosts, *self.allow])
        return run_sealed(
            self.command, variables, routes, self.home, self.hidden, self._note_process, self._reachable, **options
        )

    def _note_process(self, process: "subprocess.Popen[Any]") -> None:
        self.process = process
        if not self.was_sealed:
            self.started.set()

    @contextmanager
    def _reachable(self, network: "Network") -> Iterator[None]:
        self.network = network
        with self.backend.reaching(self.info, network):
            self.started.set()
            yield


@cache
def _warn_once(message: str) -> None:
    logger.warning("%s", message)
