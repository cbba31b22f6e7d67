"""Ids that repeat from run to run, and tokens that cannot be guessed."""

import hashlib
import hmac
import re
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from soundstage_replicas.wire.secret_shapes import REDACTED


@dataclass
class Ids:
    """The only source of new ids in a replica. The same key and counter give the same id."""

    key: str
    counter: int

    def text(self, alphabet: str, length: int) -> str:
        return "".join(alphabet[byte % len(alphabet)] for byte in self._draw(length))

    def uuid(self) -> str:
        return str(uuid.UUID(bytes=self._draw(16), version=4))

    def _draw(self, size: int) -> bytes:
        self.counter += 1
        return hashlib.shake_128(f"{self.key}:{self.counter}".encode()).digest(size)


def placeholder(prefix: str) -> str:
    """A token that names nobody, and starts with the vendor's `prefix`."""
    return f"{prefix}placeholder"


@dataclass(frozen=True)
class Tokens:
    """Tokens for the users of one service in one environment. Each names its user, so none is stored."""

    prefix: str
    key: str
    # Those of the realm's other services, each with what turns the id of its user into ours.
    realm: Sequence[tuple["Tokens", Callable[[str], str]]] = ()

    def issue(self, user_id: str) -> str:
        signature = hmac.digest(self.key.encode(), user_id.encode(), "sha256")[:16]
        return self.prefix + (signature + user_id.encode()).hex()

    def in_exchange_for(self, credential: str) -> str:
        """What an OAuth grant gives. Any credential but a token of ours gets a constant, so that the reply repeats."""
        return credential if self.owner(credential) is not None else placeholder(self.prefix)

    def owner(self, token: str) -> str | None:
        """The user for whom this token was issued, if it was."""
        for tokens, own_id in self.realm:
            if (user_id := tokens.owner(token)) is not None:
                return own_id(user_id)
        try:
            user_id = bytes.fromhex(token.removeprefix(self.prefix))[16:].decode()
        except ValueError:
            return None
        return user_id if hmac.compare_digest(token.encode(), self.issue(user_id).encode()) else None

    def secret(self, purpose: str) -> str:
        """A secret that a vendor gives an app outside its API, such as the one that signs its events."""
        return hmac.digest(self.key.encode(), f"\0{purpose}".encode(), "sha256")[:16].hex()

    def redact(self, token: str) -> str:
        """What the journal holds in a token's place. It opens nothing, but still says whose the token was."""
        owner = self.owner(token)
        return REDACTED if owner is None else f"{REDACTED}-{owner.encode().hex()}"

    def restore(self, redacted: str) -> str:
        """A token that acts as the one that was redacted did."""
        owner = re.fullmatch(rf"{REDACTED}-((?:[0-9a-f]{{2}})+)", redacted)
        return self.issue(bytes.fromhex(owner[1]).decode(errors="replace")) if owner else redacted
