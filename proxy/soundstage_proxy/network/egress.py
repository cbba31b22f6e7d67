"""Which real hosts an environment may reach. The answer is none, unless the operator allowed one."""

import asyncio
import re
import socket
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any, Self

from soundstage_replicas.errors import BadInput
from soundstage_replicas.store.registry import Registry
from soundstage_replicas.wire.hosts import plain_host

_PATTERN = re.compile(r"(?P<host>(\*\.)?[\w-]+(\.[\w-]+)*|\[[0-9a-f:.]+\])(:(?P<port>\d{1,5}))?", re.ASCII)


@dataclass(frozen=True)
class Allowed:
    host: str
    port: int | None

    @classmethod
    def parse(cls, text: str) -> Self:
        parts = _PATTERN.fullmatch(text.lower())
        if parts is None or int(parts["port"] or 0) > 65535:
            raise BadInput(f"cannot allow {text!r}: write a host, host:port or *.domain, without a scheme or path")
        return cls(parts["host"].strip("[]"), int(parts["port"]) if parts["port"] else None)

    def covers(self, host: str, port: int | None) -> bool:
        return fnmatchcase(plain_host(host), self.host) and self.port in (None, port)


class Egress:
    def __init__(self, registry: Registry, allow: Iterable[str], receivers: Iterable[str] = ()) -> None:
        self.registry = registry
        self.allow = list(allow)
        self.receivers = list(map(self._checked, receivers))  # where a key may have events sent
        self.own_ports: set[int] = set()  # the proxy, the control API and mitmweb
        self._grants: list[tuple[str | None, Allowed]] = [(None, self._checked(text)) for text in self.allow]

    @contextmanager
    def granting(self, environment_id: str, allow: Iterable[str]) -> Iterator[None]:
        """Allow more hosts to one environment for a while."""
        grants = [(environment_id, self._checked(text)) for text in allow]
        self._grants.extend(grants)
        try:
            yield
        finally:
            for grant in grants:
                self._grants.remove(grant)

    async def permits(self, environment_id: str, host: str, port: int) -> bool:
        """For a host that no replica of the environment answers for."""
        if self.registry.sole_owner(host):
            return False
        if not any(owner in (None, environment_id) and it.covers(host, port) for owner, it in list(self._grants)):
            return False
        return not await self.is_own(host, port)

    async def is_own(self, host: str, port: int) -> bool:
        return port in self.own_ports and await _is_this_machine(host)

    def _checked(self, text: str) -> Allowed:
        allowed = Allowed.parse(text)
        if service := self.registry.sole_owner(allowed.host):
            raise BadInput(f"cannot allow {text!r}: the {service.name} replica answers for that host")
        return allowed


async def _is_this_machine(host: str) -> bool:
    try:
        addresses = await asyncio.get_running_loop().getaddrinfo(host, 0, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return True  # what cannot be checked is not dialled
    return any(_can_bind(family, address) for family, _, _, _, address in addresses)


def _can_bind(family: int, address: Any) -> bool:
    try:
        with socket.socket(family) as probe:
            probe.bind(address)
    except OSError:
        return False
    return True
