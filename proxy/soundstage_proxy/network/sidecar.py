"""A server's own gateway, for sandboxes in which the vendors' names resolve to it."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from functools import lru_cache

from soundstage_proxy.control.state import Platform
from soundstage_proxy.mitm.listener import BACKLOG, listen
from soundstage_proxy.network.addresses import authority
from soundstage_proxy.network.gateway import Gateway

logger = logging.getLogger(__name__)


@asynccontextmanager
async def serve_gateway(platform: Platform, host: str, port: int) -> AsyncIterator[int]:
    """Serve until the block ends. Gives the port."""
    gateway_for = lru_cache(maxsize=1)(Gateway)  # each reports a refused host only once

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if record := await platform.store.environments.behind_gateway():
            await gateway_for(f"http://{record.id}:{record.secret}@{_proxy(platform)}").by_server_name(reader, writer)
        else:
            logger.warning("the gateway leads nowhere yet: run `soundstage env create --gateway`")
            writer.close()

    listening = listen(host, port)
    port = listening.getsockname()[1]
    platform.egress.own_ports.add(port)
    platform.has_gateway = True
    with closing(await asyncio.start_server(serve, sock=listening, backlog=BACKLOG)):
        yield port


def _proxy(platform: Platform) -> str:
    host, port = platform.proxy_address
    return authority({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host), port)
