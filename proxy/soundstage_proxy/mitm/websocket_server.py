"""The server's end of Slack's Socket Mode: a WebSocket over which an app receives events and acknowledges them."""

import asyncio
import uuid
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

from pydantic_core import from_json, to_json
from wsproto import ConnectionType, WSConnection
from wsproto import events as ws
from wsproto.connection import ConnectionState
from wsproto.frame_protocol import CloseReason
from wsproto.utilities import RemoteProtocolError

from soundstage_proxy.events.deliveries import Deliveries
from soundstage_proxy.mitm.socket_layer import Outbox
from soundstage_replicas.services.slack.app import SOCKET_PATH, app_id
from soundstage_replicas.store.records import EnvironmentRecord
from soundstage_replicas.store.service import Event
from soundstage_replicas.wire.http import Json

MAX_CONNECTIONS = 10  # Slack's limit for one app
MAX_MESSAGE_LENGTH = 64 * 1024
PING_SECONDS = 10  # Slack's Node client reconnects after 30 s without one


class Link:
    """One connection."""

    def __init__(self, deliveries: Deliveries, record: EnvironmentRecord) -> None:
        self.outbox = Outbox()
        self._environment_id = record.id
        self._deliveries = deliveries
        self._app_id = app_id(record.users["slack"])
        self._socket = WSConnection(ConnectionType.SERVER)
        self._message = ""
        self._awaited: dict[str, asyncio.Future[bool]] = {}
        self._while_open = ExitStack()

    def receive(self, data: bytes) -> None:
        if self.outbox.is_closed:
            return
        try:
            self._socket.receive_data(data)
            for event in self._socket.events():
                if not self.outbox.is_closed:
                    self._react(event)
        except RemoteProtocolError as error:
            self._end(error.event_hint or ws.RejectConnection())

    def close(self) -> None:
        self.outbox.close()
        self._while_open.close()
        for envelope_id in list(self._awaited):
            self._awaited.pop(envelope_id).set_result(False)

    def _react(self, event: ws.Event) -> None:
        match event:
            case ws.Request():
                self._open(event)
            case ws.Ping():
                self._write(event.response())
            case ws.TextMessage():
                self._read(event)
            case ws.CloseConnection():
                self._end(event.response())

    def _open(self, request: ws.Request) -> None:
        if urlsplit(request.target).path != SOCKET_PATH:
            self._end(ws.RejectConnection(404))
            return
        self._write(ws.AcceptConnection())
        count = self._deliveries.stream_count(self._environment_id, "slack") + 1
        if count > MAX_CONNECTIONS:
            self._say({"type": "disconnect", "reason": "too_many_websockets"})
            self._end(ws.CloseConnection(CloseReason.NORMAL_CLOSURE))
            return
        self._say({"type": "hello", "num_connections": count, "connection_info": {"app_id": self._app_id}})
        self._while_open.callback(asyncio.create_task(self._keep_alive()).cancel)
        self._while_open.enter_context(self._deliveries.attach(self._environment_id, "slack", self._deliver))

    async def _keep_alive(self) -> None:
        while True:
            await asyncio.sleep(PING_SECONDS)
            self._write(ws.Ping())

    async def _deliver(self, event: Event, attempt: int) -> None:
        if self.outbox.is_closed:
            raise ConnectionError("the socket is closed")
        envelope_id = str(uuid.uuid5(uuid.NAMESPACE_OID, f"{event.payload['event_id']}:{attempt}"))
        acknowledged = self._awaited[envelope_id] = asyncio.get_running_loop().create_future()
        self._say(
            {
                "envelope_id": envelope_id,
                "payload": event.payload,
                "type": "events_api",
                "accepts_response_payload": False,
                "retry_attempt": attempt,
                "retry_reason": "timeout" if attempt else "",
            }
        )
        try:
            await asyncio.wait([acknowledged])  # the caller sets the time limit
        finally:
            self._awaited.pop(envelope_id, None)
        if not acknowledged.result():
            raise ConnectionError("the socket closed before the acknowledgement")

    def _read(self, part: ws.TextMessage) -> None:
        self._message += part.data
        if len(self._message) > MAX_MESSAGE_LENGTH:
            self._end(ws.CloseConnection(CloseReason.MESSAGE_TOO_BIG))
        elif part.message_finished:
            message, self._message = self._message, ""
            with suppress(ValueError, TypeError, KeyError):  # whatever is no acknowledgement is ignored
                self._awaited.pop(from_json(message)["envelope_id"]).set_result(True)

    def _say(self, message: Json) -> None:
        self._write(ws.TextMessage(to_json(message).decode()))

    def _write(self, event: ws.Event) -> None:
        if self._socket.state is ConnectionState.OPEN or isinstance(event, ws.AcceptConnection):
            self.outbox.write(self._socket.send(event))

    def _end(self, farewell: ws.Event) -> None:
        if self._socket.state is not ConnectionState.CLOSED:
            self.outbox.write(self._socket.send(farewell))
        self.close()
