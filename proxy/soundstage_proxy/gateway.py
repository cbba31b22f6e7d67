"""The way in for clients that ignore proxies: it takes their connection, and asks the proxy for a tunnel."""

import asyncio
import base64
import logging
import re
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from soundstage_proxy.statuses import OWN_PREFIX

logger = logging.getLogger(__name__)

CHUNK_BYTES = 64 * 1024
MAX_HELLO_BYTES = 64 * 1024
HELLO_SECONDS = 30

_HOST_NAME = re.compile(r"[\w.-]{1,253}", re.ASCII)
_SERVING: set[asyncio.Task[None]] = set()


@dataclass
class _Hello:
    data: bytes = b""  # all that the client has sent
    server_name: str = ""
    refusal: bytes = b""  # the TLS alert that turns this client away


class Gateway:
    """Its methods are callbacks for `asyncio.start_server`. It decrypts nothing, and the proxy decides what is open."""

    def __init__(self, proxy_url: str) -> None:
        self._proxy = urlsplit(proxy_url)
        self._credentials = base64.b64encode(f"{self._proxy.username}:{self._proxy.password}".encode()).decode()
        self._reported: set[bytes] = set()

    async def by_server_name(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """Tunnel to the host that the client's TLS greeting names, on the port that it dialled."""
        with _serving(writer):
            hello = await asyncio.wait_for(_read_hello(reader), HELLO_SECONDS)
            if _HOST_NAME.fullmatch(hello.server_name):
                await self._tunnel(f"{hello.server_name}:{writer.get_extra_info('sockname')[1]}", hello, reader, writer)
            else:
                writer.write(hello.refusal)

    async def to_host(self, target: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """Tunnel to one `host:port`, whatever the client speaks."""
        with _serving(writer):
            await self._tunnel(target, _Hello(), reader, writer)

    async def to_proxy(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """Carry a client that speaks to the proxy itself."""
        with _serving(writer):
            replies, requests = await asyncio.open_connection(self._proxy.hostname, self._proxy.port)
            with closing(requests):
                await asyncio.gather(_copy(reader, requests), _copy(replies, writer))

    async def _tunnel(
        self, target: str, hello: _Hello, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        replies, requests = await asyncio.open_connection(self._proxy.hostname, self._proxy.port)
        with closing(requests):
            head = f"CONNECT {target} HTTP/1.1\r\nHost: {target}\r\nProxy-Authorization: Basic {self._credentials}"
            requests.write(f"{head}\r\n\r\n".encode())
            _, status, reason = (await replies.readuntil(b"\r\n\r\n")).splitlines()[0].split(b" ", 2)
            if status == b"200":
                requests.write(hello.data)
                await asyncio.gather(_copy(reader, requests), _copy(replies, writer))
            else:
                writer.write(hello.refusal)
                self._report(reason)

    def _report(self, reason: bytes) -> None:
        """An alert has no room for the reason, so the operator is told."""
        if reason not in self._reported:
            self._reported.add(reason)
            logger.warning("%s", reason.decode("ascii", "replace").removeprefix(OWN_PREFIX))


@contextmanager
def _serving(writer: asyncio.StreamWriter) -> Iterator[None]:
    # Python 3.11 logs a traceback for each connection whose callback is cancelled.
    # It also holds that task only weakly, and could collect one whose client has stopped sending.
    if task := asyncio.current_task():
        _SERVING.add(task)
        task.add_done_callback(_SERVING.discard)
    with closing(writer), suppress(OSError, asyncio.IncompleteReadError, asyncio.CancelledError):
        yield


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


async def _copy(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    while chunk := await source.read(CHUNK_BYTES):
        sink.write(chunk)
        await sink.drain()
    sink.write_eof()
