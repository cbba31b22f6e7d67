"""The way in for clients that ignore proxies: it takes their connection, and asks the proxy for a tunnel."""

import asyncio
import logging
import re
import ssl
from dataclasses import dataclass
from urllib.parse import urlsplit

from soundstage_proxy.network import tunnels
from soundstage_proxy.network.statuses import OWN_PREFIX
from soundstage_proxy.network.tunnels import CHUNK_BYTES, serving

logger = logging.getLogger(__name__)

MAX_HELLO_BYTES = 64 * 1024
HELLO_SECONDS = 30

_HOST_NAME = re.compile(r"[\w.-]{1,253}", re.ASCII)
_REPLACED_HEADER = re.compile(rb"(?i)(?:proxy-authorization|(?:proxy-)?connection):")


@dataclass
class _Hello:
    data: bytes = b""  # all that the client has sent
    server_name: str = ""
    refusal: bytes = b""  # the TLS alert that turns this client away


class Gateway:
    """Its methods are callbacks for `asyncio.start_server`. It decrypts nothing, and the proxy decides what is open."""

    def __init__(self, proxy_url: str) -> None:
        self._proxy = urlsplit(proxy_url)
        self._reported: set[str] = set()

    async def by_server_name(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, port: int | None = None
    ) -> None:
        """Tunnel to the host that the client's TLS greeting names, on the port that it dialled or the one given."""
        with serving(writer):
            hello = await asyncio.wait_for(_read_hello(reader), HELLO_SECONDS)
            if _HOST_NAME.fullmatch(hello.server_name):
                target = f"{hello.server_name}:{port or writer.get_extra_info('sockname')[1]}"
                await self._tunnel(target, hello, reader, writer)
            else:
                writer.write(hello.refusal)

    async def to_host(self, target: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """Tunnel to one `host:port`, whatever the client speaks."""
        with serving(writer):
            await self._tunnel(target, _Hello(), reader, writer)

    async def to_proxy(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """Carry a client that speaks to the proxy itself."""
        with serving(writer):
            await tunnels.join((reader, writer), await tunnels.connect_to(self._proxy))

    async def signing_in(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """The same for one that can be given no credentials, as a JVM cannot. They go with its first request."""
        with serving(writer):
            line, *fields = (await reader.readuntil(b"\r\n\r\n")).splitlines()[:-1]
            added = tunnels.authorization(self._proxy) | (
                {} if line.startswith(b"CONNECT ") else {"Connection": "close"}
            )
            kept = (it for it in fields if not _REPLACED_HEADER.match(it))
            replies, requests = await tunnels.connect_to(self._proxy)
            requests.write(b"\r\n".join([line, *kept, *(": ".join(it).encode() for it in added.items()), b"\r\n"]))
            await tunnels.join((reader, writer), (replies, requests))

    async def _tunnel(
        self, target: str, hello: _Hello, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        try:
            replies, requests = await tunnels.open_tunnel(self._proxy, target)
        except tunnels.TunnelRefused as refusal:
            writer.write(hello.refusal)
            self._report(refusal.reason)
        else:
            requests.write(hello.data)
            await tunnels.join((reader, writer), (replies, requests))

    def _report(self, reason: str) -> None:
        """An alert has no room for the reason, so the operator is told."""
        if reason not in self._reported:
            self._reported.add(reason)
            logger.warning("%s", reason.removeprefix(OWN_PREFIX))


async def _read_hello(reader: asyncio.StreamReader) -> _Hello:
    """OpenSSL parses the greeting, in a handshake that we then abandon."""
    hello = _Hello()

    def note_name(connection: object, name: str | None, context: object) -> int:
        hello.server_name = name or ""
        return ssl.ALERT_DESCRIPTION_ACCESS_DENIED

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.sni_callback = note_name
    incoming, outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
    handshake = context.wrap_bio(incoming, outgoing, server_side=True)
    while len(hello.data) < MAX_HELLO_BYTES and (chunk := await reader.read(CHUNK_BYTES)):
        hello.data += chunk
        incoming.write(chunk)
        try:
            handshake.do_handshake()
        except ssl.SSLWantReadError:
            continue
        except ssl.SSLError:
            break
    hello.refusal = outgoing.read()
    return hello
