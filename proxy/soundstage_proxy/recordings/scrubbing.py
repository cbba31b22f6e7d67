"""Striking what opens an environment from a run that is to be passed on. An agent may have posted it as text."""

import re
import uuid
from collections.abc import Iterable
from typing import TypeVar

from soundstage_proxy.control.messages.common import Message
from soundstage_proxy.control.messages.steps import Payload, StepInfo
from soundstage_replicas.store.identity import REDACTED

Scrubbed = TypeVar("Scrubbed", bound=Message)


class Scrubber:
    def __init__(self, environment_id: str, proxy_credentials: Iterable[str]) -> None:
        spellings = "|".join(map(re.escape, [environment_id, str(uuid.UUID(environment_id)), *proxy_credentials]))
        # Once the environment is closed its secret is known only by its place in a proxy URL.
        self._pattern = re.compile(rf"(?:{spellings})(?:(?::|%3A)[0-9a-f]{{32}})?".encode())

    def message(self, message: Scrubbed) -> Scrubbed:
        text, count = self._pattern.subn(REDACTED.encode(), message.model_dump_json(by_alias=True).encode())
        return message.model_validate_json(text) if count else message

    def step(self, step: StepInfo) -> StepInfo:
        payloads = {"request": self._binary_body(step.request), "reply": self._binary_body(step.reply)}
        return self.message(step.model_copy(update=payloads))

    def _binary_body(self, payload: Payload) -> Payload:
        if payload.encoding != "base64":
            return payload
        data = self._pattern.sub(REDACTED.encode(), payload.data)
        return payload.carrying(data, **payload.model_dump(exclude={"body", "encoding"}))
