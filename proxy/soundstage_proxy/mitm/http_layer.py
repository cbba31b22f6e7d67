"""mitmproxy's HTTP layer, with a limit on the HTTP/1 that it holds unparsed. HTTP/2 has limits of its own."""

from mitmproxy.proxy import commands, events, layer, layers
from mitmproxy.proxy.context import Context
from mitmproxy.proxy.layers.http import HTTPMode
from mitmproxy.proxy.layers.http._http1 import Http1Server

from soundstage_proxy.mitm import flows
from soundstage_replicas.wire.limits import MAX_URL_CHARACTERS

MAX_UNPARSED_BYTES = 128 * 1024  # beyond the request line: of headers, or of requests that wait their turn


def http_layer(context: Context, mode: HTTPMode) -> layers.HttpLayer:
    made = layers.HttpLayer(context, mode)
    if context.client.alpn != b"h2":
        made.connections[context.client] = _LimitedServer(context.fork())
    return made


class _LimitedServer(Http1Server):
    def _handle_event(self, event: events.Event) -> layer.CommandGenerator[None]:
        yield from super()._handle_event(event)
        if len(self.buf) > MAX_UNPARSED_BYTES and (refusal := _refusal(bytes(self.buf))):
            if self.request is None:
                yield commands.SendData(self.conn, flows.to_bytes(refusal))
            self.buf.maybe_extract_at_most(len(self.buf))  # so that none of it is answered
            self.state = self.done
            yield commands.CloseConnection(self.conn)


def _refusal(unparsed: bytes) -> flows.Notice | None:
    line, _, rest = unparsed.partition(b"\n")
    if len(line) > MAX_URL_CHARACTERS + MAX_UNPARSED_BYTES:
        return flows.notice(414, f"the URL is longer than {MAX_URL_CHARACTERS:,} characters")
    if len(rest) > MAX_UNPARSED_BYTES:
        return flows.notice(431, f"the headers are longer than {MAX_UNPARSED_BYTES:,} bytes")
    return None
