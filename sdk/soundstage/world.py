"""What the operator can do to an environment's world: move its clock, and act as its people."""

from datetime import datetime, timedelta
from typing import Any

import httpx

from soundstage.backend import Backend
from soundstage_proxy.control import endpoints
from soundstage_proxy.control.messages.environments import AdvanceClock, EnvRef
from soundstage_proxy.control.messages.steps import ActAs, Acted, RequestInfo
from soundstage_replicas.documents import validating
from soundstage_replicas.wire.http import join_headers


class Clock:
    def __init__(self, backend: Backend, environment_id: str) -> None:
        self._backend = backend
        self._environment_id = environment_id

    @property
    def now(self) -> datetime:
        return self._backend.call(endpoints.GET_ENV, EnvRef(env_id=self._environment_id)).now

    def advance(self, by: timedelta | str | float = 0, **parts: float) -> datetime:
        """Move it by seconds, text such as `10m`, or a timedelta or its keywords. Gives the new time."""
        if parts or isinstance(by, timedelta):
            by = (
                timedelta(**parts) + (by if isinstance(by, timedelta) else timedelta(seconds=float(by)))
            ).total_seconds()
        return self._move(by=by)

    def advance_to(self, moment: datetime | str) -> datetime:
        return self._move(to=moment)

    def _move(self, **how: Any) -> datetime:
        with validating():
            ask = AdvanceClock(env_id=self._environment_id, **how)
        return self._backend.call(endpoints.ADVANCE_CLOCK, ask).now


class Colleague:
    """Someone else in the environment. What they do is journalled, and no part of the agent's diff."""

    def __init__(self, backend: Backend, environment_id: str, user: str) -> None:
        self._backend = backend
        self._environment_id = environment_id
        self._user = user

    def call(self, service: str, operation: str, /, **arguments: Any) -> dict[str, Any]:
        """A call as a task's `given` has it. Raises BadInput if the vendor refuses."""
        return self._act(call={service: operation, "with": arguments}).result

    def request(self, method: str, url: str, **options: Any) -> httpx.Response:
        """As `env.request`."""
        request = httpx.Request(method, url, **options)
        headers = join_headers(request.headers.raw)
        sent = RequestInfo.carrying(request.read(), method=method, url=str(request.url), headers=headers)
        reply = self._act(request=sent).step.reply
        return httpx.Response(reply.status, headers=reply.headers, content=reply.data, request=request)

    def _act(self, **what: Any) -> Acted:
        return self._backend.call(endpoints.ACT_AS, ActAs(env_id=self._environment_id, user=self._user, **what))
