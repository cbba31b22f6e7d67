"""The keys of a shared server. Only their hashes are kept."""

import hashlib
import re
import secrets

from soundstage_replicas.errors import BadInput, NotFound, unknown_name
from soundstage_replicas.store.records import KeyRecord, Records, wall_time

_NAME = re.compile(r"\w[\w.@-]{0,63}", re.ASCII)


class Keys:
    def __init__(self, records: Records) -> None:
        self._records = records

    async def create(self, name: str) -> str:
        """What a key makes belongs to its name, so a new key under a revoked one's name takes its place."""
        if not _NAME.fullmatch(name):
            raise BadInput(f"{name!r} is no key name: use up to 64 letters, digits, `_`, `.`, `@` and `-`")
        if any(it.name == name for it in await self.live()):
            raise BadInput(f"there is a key named {name!r}; revoke it first, or choose another name")
        key = f"ssk_{secrets.token_hex(24)}"
        await self._records.put(KeyRecord(id=_hash(key), name=name))
        return key

    async def revoke(self, name: str) -> None:
        live = await self.live()
        named = [it.model_copy(update={"revoked_at": wall_time()}) for it in live if it.name == name]
        if not named:
            raise NotFound(unknown_name("key", name, (it.name for it in live)))
        await self._records.put(*named)

    async def all(self) -> list[KeyRecord]:
        return await self._records.newest(KeyRecord)

    async def live(self) -> list[KeyRecord]:
        return [it for it in await self.all() if not it.revoked_at]

    async def count(self) -> int:
        """How many were ever made."""
        return await self._records.count(KeyRecord)

    async def find(self, key: str) -> KeyRecord | None:
        return await self._records.get(KeyRecord, _hash(key))


def _hash(key: str) -> str:
    # A key is 192 random bits, so a slow hash would add nothing.
    return hashlib.sha256(key.encode()).hexdigest()
