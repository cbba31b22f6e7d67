"""What the operator can do to an environment's world: move its clock, and act as its people."""

from datetime import datetime, timedelta
from typing import Any

import httpx

from soundstage.backends import Backend
from soundstage_proxy.control import endpoints
from soundstage_proxy.control.messages.environments import AdvanceClock, EnvRef
from soundstage_proxy.control.messages.steps import ActAs, Acted, RequestInfo
from soundstage_replicas.documents import validating
from soundstage_replicas.errors import BadInput
from soundstage_replicas.store.values import parse_duration
from soundstage_replicas.wire.http import join_headers


class Clock:
    """An environment's time, as `env.clock`. It moves only forwards."""

    def __init__(self, backend: Backend, environment_id: str) -> None:
        self._backend = backend
        self._environment_id = environment_id

    @property
    def now(self) -> datetime:
        """The environment's time."""
        return self._backend.call(endpoints.GET_ENV, EnvRef(env_id=self._environment_id)).now

    def advance(self, /, by: timedelta | str | float = 0, **parts: float) -> datetime:
        """Move it on, so that what falls due happens. Gives the new time.

        Args:
            by: Seconds, text such as `10m`, or a timedelta.
            parts: The keywords of a timedelta, such as `hours=1`, which are added to that.
        """
        try:
            span = (
                parse_duration(by)
                if isinstance(by, str)
                else by
                if isinstance(by, timedelta)
                else timedelta(seconds=by)
            )
            seconds = (span + timedelta(**parts)).total_seconds()
        except (TypeError, ValueError, OverflowError) as error:
            raise BadInput(f"cannot advance the clock: {error}") from None
        return self._move(by=seconds)

    def advance_to(self, moment: datetime | str) -> datetime:
        """Move it to a `moment`, which may be ISO text. Gives the new time."""
        return self._move(to=moment)

    def _move(self, **how: Any) -> datetime:
        with validating():
            args = AdvanceClock(env_id=self._environment_id, **how)
        return self._backend.call(endpoints.ADVANCE_CLOCK, args).now


class Colleague:
    """Someone else in the environment. What they do is journalled, and no part of the agent's diff."""

    def __init__(self, backend: Backend, environment_id: str, user: str) -> None:
        self._backend = backend
        self._environment_id = environment_id
        self._user = user

    def call(self, service: str, operation: str, /, **arguments: Any) -> dict[str, Any]:
        """Call an `operation` of a `service` with its `arguments`, as a task's `given` does.

        Raises BadInput if the vendor refuses.
        """
        return self._act(call={service: operation, "with": arguments}).result

    def request(self, /, method: str, url: str, **options: Any) -> httpx.Response:
        """Send a request. `method`, `url` and `options` are as for `env.request`."""
        request = httpx.Request(method, url, **options)
        headers = join_headers(request.headers.raw)
        sent = RequestInfo.carrying(request.read(), method=method, url=str(request.url), headers=headers)
        reply = self._act(request=sent).step.reply
        return httpx.Response(reply.status, headers=reply.headers, content=reply.data, request=request)

    def _act(self, **what: Any) -> Acted:
        return self._backend.call(endpoints.ACT_AS, ActAs(env_id=self._environment_id, user=self._user, **what))
