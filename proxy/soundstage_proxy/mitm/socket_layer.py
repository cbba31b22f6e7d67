"""A mitmproxy layer that hands a client's bytes to a server of ours. It opens no connection."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from mitmproxy.proxy import commands, events, layer
from mitmproxy.proxy.context import Context


class Outbox:
    """What our server has for the client."""

    def __init__(self) -> None:
        self.data = bytearray()
        self.is_closed = False
        self.has_news = asyncio.Event()

    def write(self, data: bytes) -> None:
        self.data += data
        self.has_news.set()

    def close(self) -> None:
        self.is_closed = True
        self.has_news.set()


@dataclass
class SoundstageOutputHook(commands.StartHook):
    """Completes when the outbox has news. A hook is the only way in which a layer can wait for other tasks."""

    outbox: Outbox


class SocketLayer(layer.Layer):
    def __init__(self, context: Context, receive: Callable[[bytes], None], outbox: Outbox) -> None:
        super().__init__(context)
        self._receive = receive
        self._outbox = outbox

    def _handle_event(self, event: events.Event) -> layer.CommandGenerator[None]:
        if isinstance(event, events.DataReceived):
            self._receive(event.data)
        elif isinstance(event, events.ConnectionClosed):
            self._outbox.close()
        elif isinstance(event, events.Start | events.HookCompleted):
            yield from self._flush()

    def _flush(self) -> layer.CommandGenerator[None]:
        data, self._outbox.data = bytes(self._outbox.data), bytearray()
        self._outbox.has_news.clear()
        if data and self.context.client.connected:
            yield commands.SendData(self.context.client, data)
        if self._outbox.is_closed:
            yield commands.CloseConnection(self.context.client)
        else:
            hook = SoundstageOutputHook(self._outbox)
            # True would hold back the client's bytes until the hook completes.
            hook.blocking = self  # type: ignore[assignment]
            yield hook
