"""Letting callers into the control API."""

import hmac
from typing import Self

from starlette.exceptions import HTTPException
from starlette.requests import Request

from soundstage_proxy.control.caller import Caller, caller
from soundstage_proxy.network.addresses import is_loopback
from soundstage_replicas.errors import BadInput
from soundstage_replicas.store.keys import Keys


class Guard:
    def __init__(self, keys: Keys, operator_key: str | None, keyless_at: int | None) -> None:
        self._keys = keys
        self._operator_key = operator_key
        # A keyless server closes when a key is made, and revoking that key does not open it again.
        self._keyless_at = keyless_at

    @classmethod
    async def for_host(cls, host: str, keys: Keys, operator_key: str | None) -> Self:
        count = await keys.count()
        if operator_key or await keys.live():
            return cls(keys, operator_key, None)
        if not is_loopback(host):
            raise BadInput(
                f"the control API holds the answers, so serving it on {host} needs a key: "
                "run `soundstage keys create`, or set SOUNDSTAGE_API_KEY"
            )
        return cls(keys, None, count)

    async def admit(self, request: Request) -> None:
        host = request.url.hostname or ""
        if self._keyless_at is None or self._keyless_at != await self._keys.count():
            given = request.headers.get("x-api-key") or request.headers.get("authorization", "").rpartition(" ")[2]
            caller.set(Caller(host, await self._key_name(given)))
        elif is_loopback(host):
            caller.set(Caller(host, None))
        else:
            # A web page can point a name of its own at loopback.
            raise HTTPException(403, "without a key, this API answers only to localhost or a loopback address")

    async def _key_name(self, given: str) -> str | None:
        # Stored keys come first: one that is also in the server's own variables is still not the operator's.
        if stored := await self._keys.find(given):
            if stored.revoked_at:
                raise HTTPException(401, "this API key has been revoked")
            return stored.name
        if not self._operator_key or not hmac.compare_digest(given.encode(), self._operator_key.encode()):
            raise HTTPException(401, "missing or wrong API key")
        return None
