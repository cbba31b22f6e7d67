"""What the SDK needs from a server, whether it is embedded or remote."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Protocol

import httpx

from soundstage_proxy.control.endpoints import Answer, Ask, Endpoint
from soundstage_proxy.control.messages.environments import EnvInfo

if TYPE_CHECKING:
    from soundstage.sandbox.relay import Network
    from soundstage_proxy.events.dialling import CommandClock


class Backend(Protocol):
    is_embedded: bool

    def call(self, endpoint: Endpoint[Ask, Answer], ask: Ask) -> Answer: ...

    def send(self, environment: EnvInfo, request: httpx.Request) -> httpx.Response:
        """Have a replica answer a request for a vendor's URL."""

    def allowing(self, environment: EnvInfo, hosts: Sequence[str]) -> AbstractContextManager[None]:
        """Let the environment reach these real hosts during the block, or refuse."""

    def reaching(self, environment: EnvInfo, network: "Network") -> AbstractContextManager[None]:
        """Have events delivered into a sealed command's network during the block, if the server can."""

    def keeping_time(self, environment: EnvInfo, clock: "CommandClock") -> AbstractContextManager[None]:
        """Have a command's clock keep up with the environment's during the block."""

    def close(self) -> None: ...
