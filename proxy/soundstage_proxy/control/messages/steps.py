"""Messages that carry a vendor's requests and replies."""

from base64 import b64decode, b64encode
from datetime import datetime
from typing import Any, Literal, Self

from pydantic import Field

from soundstage_proxy.control.messages.common import Message, PageSize, StepNumber
from soundstage_proxy.control.messages.environments import EnvRef
from soundstage_replicas.store.database import Statement
from soundstage_replicas.store.step import Origin
from soundstage_replicas.wire.http import Json


class JournalQuery(EnvRef):
    after: StepNumber = 0
    limit: PageSize = 100
    bodies: bool = Field(True, description="False leaves the bodies of requests and replies empty.")


class Payload(Message):
    headers: dict[str, str]
    body: str
    encoding: Literal["utf-8", "base64"]

    @classmethod
    def carrying(cls, data: bytes, **fields: Any) -> Self:
        try:
            return cls(body=data.decode(), encoding="utf-8", **fields)
        except UnicodeDecodeError:
            return cls(body=b64encode(data).decode(), encoding="base64", **fields)

    @property
    def data(self) -> bytes:
        return b64decode(self.body) if self.encoding == "base64" else self.body.encode()


class RequestInfo(Payload):
    method: str
    url: str


class ReplyInfo(Payload):
    status: int


class StepInfo(Message):
    number: int
    service: str
    operation: str
    user_id: str
    clock: datetime
    id_counter: int
    request: RequestInfo
    reply: ReplyInfo
    error: str | None
    gap: str | None
    origin: Origin = "agent"
    rule: str | None = Field(None, description="The person or the fault rule behind it.")
    fault: str | None = Field(None, description="The kind that struck, or `refused` for a colleague's refused call.")
    statements: list[Statement]


class JournalPage(Message):
    steps: list[StepInfo]
    next_after: int | None = Field(description="Pass this as `after` for the next page.")


class TryRequest(EnvRef):
    at_step: StepNumber = Field(description="The last step to keep before the request is sent.")
    request: RequestInfo = Field(description="Redacted tokens in it act as the users whose they were.")


class ActAs(EnvRef):
    user: str = Field(description="An id, name or e-mail address.")
    request: RequestInfo | None = None
    call: Json | None = Field(None, description="Or a call as a task's `given` has it.")


class Acted(Message):
    step: StepInfo
    result: Json = Field(description="For a call, what `${name...}` would read.")
