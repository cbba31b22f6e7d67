"""Several of Google's APIs that one service answers."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from soundstage_replicas.plugin import Api, Call, Json, Operation, RateLimit, Reply, Request
from soundstage_replicas.services.google.common import errors
from soundstage_replicas.services.google.common.accounts import SHARED_HOST, hosts_of
from soundstage_replicas.services.google.common.dispatch import COMMON_STEPS, Dispatcher


@dataclass(frozen=True)
class Member:
    """One API of a group.

    Attributes:
        dispatcher: What answers it.
        base_url: Where it is.
        request_for: As `Api.request_for`, for one of its operations.
        rate_limit: That of one of its operations.
        rate_limited: Its error for a call past that.
        reads: The operations that are sent by POST, but write nothing.
    """

    dispatcher: Dispatcher
    base_url: str
    request_for: Callable[[str, Json], Request]
    rate_limit: Callable[[str], RateLimit]
    rate_limited: Callable[[], errors.GoogleError]
    reads: tuple[str, ...] = ()

    def serves(self, request: Request) -> bool:
        api, url = self.dispatcher.api, request.target
        if url.hostname != SHARED_HOST:
            return url.hostname == f"{api}.googleapis.com" and not self.dispatcher.is_older_version
        return f"{SHARED_HOST}{url.path}/".startswith(self._on_shared_host)

    @cached_property
    def _on_shared_host(self) -> tuple[str, ...]:
        version = f"/{self.dispatcher.version}" if self.dispatcher.is_older_version else ""
        return tuple(f"{it}{version}/" for it in hosts_of(self.dispatcher.api, has_uploads=True)[1:])

    def has(self, operation: str) -> bool:
        return any(it.name == operation for it in self.dispatcher.router.routes)

    def operations(self) -> Iterator[Operation]:
        """With their whole URLs, since they are not below the service's."""
        for it in self.dispatcher.router.operations():
            request, summary = (text.replace(" /", f" {self.base_url}/", 1) for text in (it.request, it.summary))
            yield replace(it, request=request, summary=summary)


class ApiGroup:
    """The `main` API is at the service's own URL, and takes whatever none of the `others` serves."""

    def __init__(self, main: Member, *others: Member) -> None:
        self._main, self._others = main, others

    def api(self, **more: Any) -> Api:
        """`more` are the Api's other attributes, and those that the service does in its own way."""
        own: dict[str, Any] = {
            "handle": self.handle,
            "inner_operations": lambda request: self._serving(request).dispatcher.inner_operations(request),
            "operations": self._operations,
            "other_steps": COMMON_STEPS,
            "request_for": self._request_for,
            "writes_in": self._writes_in,
            "describe_type": self._describe_type,
            "crash_reply": errors.backend_error().styled("both").reply,
            "fault_reply": self._fault_reply,
            "rate_limits": self._rate_limits,
        }
        return Api(**own | more)

    def handle(self, call: Call[Any]) -> Reply:
        return self._serving(call.request).dispatcher.handle(call)

    def _serving(self, request: Request) -> Member:
        return next((it for it in self._others if it.serves(request)), self._main)

    def _operations(self) -> list[Operation]:
        return [*self._main.dispatcher.router.operations(), *(it for api in self._others for it in api.operations())]

    def _request_for(self, method: str, arguments: Json) -> Request:
        return next((it for it in self._others if it.has(method)), self._main).request_for(method, arguments)

    def _writes_in(self, operation: str, request: Request, reply: Reply) -> Iterable[tuple[str, Reply]]:
        member = self._serving(request)
        return member.dispatcher.writes_in(operation, request, reply, member.reads)

    def _describe_type(self, name: str) -> str | None:
        known = [it.dispatcher for it in (self._main, *self._others) if it.dispatcher.types]
        found = [f"{it.api}: {text}" for it in known if it.types and (text := it.types.describe(name))]
        return "\n\n".join(found) or None

    def _rate_limits(self, operation: str) -> list[RateLimit]:
        return [it.rate_limit(operation) for it in (self._main, *self._others) if it.has(operation)]

    def _fault_reply(self, kind: str, call: Call[Any], seconds: int) -> Reply:
        member = self._serving(call.request)
        return errors.fault(kind, member.rate_limited).styled(member.dispatcher.errors).reply
