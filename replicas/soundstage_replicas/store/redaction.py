"""Keeping the credentials that clients send out of an environment's journal."""

from collections import deque
from dataclasses import replace

from soundstage_replicas.store.identity import Tokens
from soundstage_replicas.store.service import Service
from soundstage_replicas.store.step import Step
from soundstage_replicas.wire.credentials import swap_in_reply, swap_in_request
from soundstage_replicas.wire.http import Request

MAX_SEEN = 32
MAX_SEEN_LENGTH = 2048


class Redactor:
    def __init__(self, token_key: str) -> None:
        # Held in memory only, to be struck from what else is recorded of a run.
        self.seen: deque[str] = deque(maxlen=MAX_SEEN)
        self._token_key = token_key

    def tokens(self, service: Service) -> Tokens:
        return Tokens(service.token_prefix, f"{self._token_key}:{service.name}")

    def redacted(self, service: Service, step: Step) -> Step:
        tokens = self.tokens(service)

        def redact(credential: str) -> str:
            if credential not in self.seen and len(credential) <= MAX_SEEN_LENGTH:
                self.seen.append(credential)
            return tokens.redact(credential)

        fields = service.credential_fields(step.request.target)
        request, reply = swap_in_request(step.request, fields, redact), swap_in_reply(step.reply, fields, redact)
        return replace(step, request=request, reply=reply)

    def restored(self, service: Service, recorded: Request) -> Request:
        """A request from the journal, with tokens that act as the user who sent it."""
        return swap_in_request(recorded, service.credential_fields(recorded.target), self.tokens(service).restore)
