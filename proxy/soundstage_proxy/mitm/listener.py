"""The proxy's listening socket."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from soundstage_proxy.control.state import Platform
from soundstage_replicas.errors import SoundstageError

if TYPE_CHECKING:
    from soundstage_proxy.mitm.engine import Engine

BACKLOG = 1024
CLOSING_SECONDS = 5


def listen(host: str, port: int) -> socket.socket:
    try:
        listening = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise SoundstageError(f"cannot listen on {host}:{port}: {error.strerror}") from None
    # Accepted sockets inherit this. Without it a reply sent in two parts waits 40 ms for an acknowledgement.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening


@asynccontextmanager
async def serve_proxy(platform: Platform, host: str, port: int) -> AsyncIterator[None]:
    clients = _Clients(platform)
    listening = listen(host, port)
    platform.proxy_address = listening.getsockname()[:2]
    platform.egress.own_ports.add(platform.proxy_address[1])
    server = await asyncio.start_server(clients.serve, sock=listening, backlog=BACKLOG)
    try:
        yield
    finally:
        server.close()
        await clients.disconnect()


class _Clients:
    def __init__(self, platform: Platform) -> None:
        self._platform = platform
        self._open: dict[asyncio.Task[None], asyncio.StreamWriter] = {}

    @cached_property
    def _engine(self) -> "Engine":
        # mitmproxy is slow to import, and in-process calls never need it.
        from soundstage_proxy.mitm.engine import Engine

        return Engine(self._platform)

    def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(self._engine.serve(reader, writer))
        self._open[task] = writer
        task.add_done_callback(self._open.pop)

    async def disconnect(self) -> None:
        for writer in self._open.values():
            writer.transport.abort()
        if self._open:
            await asyncio.wait(list(self._open), timeout=CLOSING_SECONDS)
