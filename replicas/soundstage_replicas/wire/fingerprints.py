"""Striking the operator's secrets from what an agent sends. A server is told their fingerprints, never the secrets."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Self
from urllib.parse import quote, quote_plus

from pydantic import BaseModel, ConfigDict, Field

from soundstage_replicas.wire.secret_shapes import REDACTED

MIN_LENGTH, MAX_LENGTH = len(REDACTED), 16_384
MAX_FINGERPRINTS = 1000
MAX_TRIES = 20_000  # places in one text where a secret may start. An agent that sends more could as well encode it

_START_BYTES = 3


class Fingerprint(BaseModel):
    model_config = ConfigDict(frozen=True)

    start: str = Field(pattern="^[0-9a-f]{6}$", description="Its first three bytes, in hex.")
    length: int = Field(ge=MIN_LENGTH, le=MAX_LENGTH)
    sha256: str = Field(pattern="^[0-9a-f]{64}$")

    @classmethod
    def of(cls, secret: bytes) -> Self:
        return cls(start=secret[:_START_BYTES].hex(), length=len(secret), sha256=hashlib.sha256(secret).hexdigest())

    def find(self, data: bytes) -> bytes | None:
        start, position = bytes.fromhex(self.start), -1
        for _ in range(MAX_TRIES):
            if (position := data.find(start, position + 1)) < 0:
                break
            if hashlib.sha256(found := data[position : position + self.length]).hexdigest() == self.sha256:
                return found
        return None

    @property
    def mark(self) -> bytes:
        """As long as the secret, so that declared sizes hold. It keeps a prefix such as `sk-`, for a ban to match."""
        start = bytes.fromhex(self.start)
        prefix = start if self.length >= 20 and re.fullmatch(rb"[\w-]+", start) else b""
        return (prefix + f"{REDACTED}{self.sha256[:4]}".encode()).ljust(self.length, b"0")[: self.length]


def fingerprints(secrets: Iterable[str]) -> Iterator[Fingerprint]:
    """One for each spelling on the wire. A plain word or number is left out, since it may be meant as text."""
    for secret in secrets:
        if re.search("[A-Za-z]", secret) and not re.fullmatch("[A-Za-z ]{1,15}", secret):
            data = os.fsencode(secret)
            spellings = {data, *(it.encode() for it in (quote(data, ""), quote_plus(data), json.dumps(secret)[1:-1]))}
            yield from (Fingerprint.of(it) for it in spellings if len(data) >= MIN_LENGTH and len(it) <= MAX_LENGTH)


class Secrets:
    """Fingerprints, and the secrets that they have caught. Both stay in memory."""

    def __init__(self, known: Iterable[Fingerprint] = ()) -> None:
        self.known: list[Fingerprint] = []
        self._caught: dict[bytes, bytes] = {}
        self.add(known)

    def add(self, more: Iterable[Fingerprint]) -> None:
        self.known = sorted({*self.known, *more}, key=lambda it: (-it.length, it.sha256))  # one may hold another

    def struck(self, data: bytes, spare: Callable[[bytes], bool] = lambda secret: False) -> bytes:
        for fingerprint in self.known:
            if (secret := fingerprint.find(data)) and not spare(secret):
                self._caught[fingerprint.mark] = secret
                data = data.replace(secret, fingerprint.mark)
        return data

    def struck_text(self, text: str, spare: Callable[[bytes], bool] = lambda secret: False) -> str:
        return (
            self.struck(text.encode(errors="surrogatepass"), spare).decode(errors="surrogatepass")
            if self.known
            else text
        )

    def restored(self, text: str) -> str:
        """The secret whose mark this is, or else the text."""
        secret = self._caught.get(text.encode(errors="replace"))
        return os.fsdecode(secret) if secret else text
