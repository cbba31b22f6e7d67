"""Socket Mode: a WebSocket over which an app receives events and acknowledges them."""

import uuid
from contextlib import suppress

from soundstage_replicas.plugin import Event, Malformed, WebSocket, parse_json
from soundstage_replicas.services.slack.app import app_id

MAX_CONNECTIONS = 10  # Slack's limit for one app


class SocketMode(WebSocket):
    ping_seconds = 10  # Slack's Node client reconnects after 30 s without one

    def on_open(self) -> None:
        if self.number > MAX_CONNECTIONS:
            self.send({"type": "disconnect", "reason": "too_many_websockets"})
            self.close()
        else:
            info = {"app_id": app_id(self.user_id)}
            self.send({"type": "hello", "num_connections": self.number, "connection_info": info})

    def on_message(self, text: str) -> None:
        with suppress(Malformed, TypeError, KeyError):  # whatever is no acknowledgement is ignored
            self.acknowledge(parse_json(text)["envelope_id"])

    def on_event(self, event: Event, attempt: int) -> str:
        envelope_id = str(uuid.uuid5(uuid.NAMESPACE_OID, f"{event.payload['event_id']}:{attempt}"))
        self.send(
            {
                "envelope_id": envelope_id,
                "payload": event.payload,
                "type": "events_api",
                "accepts_response_payload": False,
                "retry_attempt": attempt,
                "retry_reason": "timeout" if attempt else "",
            }
        )
        return envelope_id
