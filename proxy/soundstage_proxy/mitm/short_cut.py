"""A mitmproxy layer for the ordinary HTTP/1.1 requests in a tunnel to a replica.

mitmproxy's HTTP layer makes a flow and five hooks of each request, which costs more than answering it. Where nobody
looks at flows, this layer takes its place. At the first request that is not ordinary, it hands the connection over.
"""

from dataclasses import dataclass

from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser
from mitmproxy.proxy import commands, events, layer
from mitmproxy.proxy.context import Context
from mitmproxy.proxy.layers.http import HTTPMode

from soundstage_proxy.mitm import flows
from soundstage_proxy.mitm.http_layer import MAX_UNPARSED_BYTES, http_layer
from soundstage_replicas.store.records import EnvironmentRecord
from soundstage_replicas.wire.http import Reply, Request

MAX_ORDINARY_BODY = 64 * 1024
ORDINARY_METHODS = b"GET", b"POST", b"PUT", b"PATCH", b"DELETE"
UNUSUAL_HEADERS = {"expect", "transfer-encoding", "upgrade"}


@dataclass(frozen=True)
class Tunnel:
    environment: EnvironmentRecord
    host: str


@dataclass
class Exchange:
    tunnel: Tunnel
    request: Request
    size: int  # of its head and body, on the wire
    body_size: int
    is_last: bool
    reply: Reply | None = None  # without one, the connection is dropped


@dataclass
class SoundstageRequestHook(commands.StartHook):
    exchange: Exchange


class ShortCut(layer.Layer):
    def __init__(self, context: Context, tunnel: Tunnel) -> None:
        super().__init__(context)
        self._tunnel = tunnel
        self._received = bytearray()
        self._exchange: Exchange | None = None
        self._is_answering = False

    def _handle_event(self, event: events.Event) -> layer.CommandGenerator[None]:
        if isinstance(event, events.DataReceived):
            self._received += event.data
        elif isinstance(event, events.HookCompleted):
            yield from self._reply(*event.command.args())
        elif isinstance(event, events.ConnectionClosed):
            self._received.clear()
            yield commands.CloseConnection(self.context.client)
        if self._received and not self._is_answering:
            yield from self._read()
        elif len(self._received) > MAX_UNPARSED_BYTES:
            yield commands.CloseConnection(self.context.client)

    def _read(self) -> layer.CommandGenerator[None]:
        self._exchange = exchange = self._exchange or self._ordinary_exchange()
        if exchange is None or len(self._received) > exchange.size:
            yield from self._hand_over()
        elif len(self._received) == exchange.size:
            exchange.request.body = bytes(self._received[exchange.size - exchange.body_size :])
            self._received, self._exchange, self._is_answering = bytearray(), None, True
            hook = SoundstageRequestHook(exchange)
            hook.blocking = self  # type: ignore[assignment]  # True would queue the client's bytes without limit
            yield hook

    def _ordinary_exchange(self) -> Exchange | None:
        data, end, _ = self._received.partition(b"\r\n\r\n")
        head = _Head(data + end)
        request = Request.from_wire(head.method, self._tunnel.host, head.target, head.fields)
        if not head.is_ordinary or UNUSUAL_HEADERS.intersection(request.headers):
            return None
        declared = request.headers.get("content-length", "0")
        if len(declared) > 5 or (body_size := int(declared)) > MAX_ORDINARY_BODY:
            return None
        return Exchange(self._tunnel, request, len(data + end) + body_size, body_size, head.is_last)

    def _reply(self, exchange: Exchange) -> layer.CommandGenerator[None]:
        if exchange.reply:
            yield commands.SendData(self.context.client, flows.to_bytes(exchange.reply))
        if exchange.reply and not exchange.is_last:
            self._is_answering = False
        else:
            yield commands.CloseConnection(self.context.client)

    def _hand_over(self) -> layer.CommandGenerator[None]:
        successor = http_layer(self.context, HTTPMode.transparent)
        self._handle_event = successor.handle_event  # type: ignore[method-assign]
        yield from successor.handle_event(events.Start())
        yield from successor.handle_event(events.DataReceived(self.context.client, bytes(self._received)))


class _Head:
    """llhttp checks a head strictly, and calls the `on_` methods with its parts."""

    def __init__(self, data: bytearray) -> None:
        self.method, self.target = "", b""
        self.fields: list[tuple[bytes, bytes]] = []
        self.is_ordinary = self.is_last = False
        self._parser = HttpRequestParser(self)
        try:
            self._parser.feed_data(data)
        except (HttpParserError, HttpParserUpgrade):
            self.is_ordinary = False
        del self._parser  # it refers back to this object

    def on_url(self, target: bytes) -> None:
        self.target = target

    def on_header(self, name: bytes, value: bytes) -> None:
        self.fields.append((name, value.strip()))

    def on_headers_complete(self) -> None:
        method, version = self._parser.get_method(), self._parser.get_http_version()
        self.method, self.is_last = method.decode(), not self._parser.should_keep_alive()
        self.is_ordinary = method in ORDINARY_METHODS and version == "1.1" and self.target.startswith(b"/")
