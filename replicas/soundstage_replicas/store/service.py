"""The contract between the store and a replica."""

from collections.abc import Callable, Collection, Iterable, Set
from dataclasses import dataclass
from datetime import datetime
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Generic, TypeVar, cast
from urllib.parse import SplitResult

from soundstage_replicas.documents import Document
from soundstage_replicas.store.contents import Contents
from soundstage_replicas.store.database import Database
from soundstage_replicas.store.identity import Ids, Tokens
from soundstage_replicas.store.schema import Schema
from soundstage_replicas.store.seed import Seed
from soundstage_replicas.store.step import Effect
from soundstage_replicas.wire.fingerprints import Secrets
from soundstage_replicas.wire.http import Json, Reply, Request

Settings = TypeVar("Settings", bound=Document)


@dataclass
class Call(Generic[Settings]):
    """One request, with all that its handler may use. Nothing else may affect the reply."""

    request: Request
    db: Database
    contents: Contents
    settings: Settings
    now: datetime
    ids: Ids
    tokens: Tokens
    secrets: Secrets  # the operator's, which are struck from requests. An event that is signed with one restores it
    strict_auth: bool
    user_id: str
    app_user_id: str  # the environment's own user, whoever is calling
    # The handler sets these two for the journal: the vendor's name for the operation,
    # and why we could not do what the vendor would have.
    operation: str = ""
    gap: str | None = None

    def sign_in(self, token: str | None) -> bool:
        """Act as the token's user if we issued it. False means that the vendor would refuse the token."""
        owner = self.tokens.owner(token) if token else None
        if owner is not None:
            self.user_id = owner
        return owner is not None or not self.strict_auth


@dataclass(frozen=True)
class Users:
    """Where a service keeps its people."""

    table: str
    email: str
    names: tuple[str, ...]


@dataclass(frozen=True)
class Scripting:
    """How a task's calls, each an operation's name with its arguments, reach a service."""

    request_for: Callable[[str, Json], Request]  # raises BadInput for an unknown operation
    operations: Collection[str]  # every name that a step can have
    stray: tuple[str, Json]  # a write that any user may make and no task wants
    result_of: Callable[[Json], Json] = dict  # what `${name...}` reads, from the reply


@dataclass(frozen=True)
class RateLimit:
    bucket: str  # operations with the same bucket share the count
    requests: int
    seconds: int


@dataclass(frozen=True)
class Failures:
    """How a service fails."""

    # The vendor's reply for rate_limit, server_error, timeout or expired_token, given the seconds to wait.
    reply: Callable[[str, Call[Any], int], Reply]
    limits_for: Callable[[str], Iterable[RateLimit]]  # the documented ones of an operation


@dataclass(frozen=True)
class Event:
    """Something that the vendor would push. It follows from the journal alone, until it is signed."""

    kind: str  # the vendor's name for it
    address: str | None  # as someone chose it through the API; None for the app's own receivers
    payload: Json
    # Headers and body, given the receiver's time and the attempt from 0: receivers refuse a signature that looks old.
    sign: Callable[[datetime, int], tuple[dict[str, str], bytes]]


@dataclass(frozen=True)
class Service:
    name: str
    hosts: tuple[str, ...]  # shell patterns
    schema: Schema
    settings: type[Document]
    users: Users
    token_prefix: str
    token_variables: tuple[str, ...]  # where the vendor's clients look for a token
    credential_fields: Callable[[SplitResult], Set[str]]  # by URL, the fields of a query or body that hold a secret
    handler: str  # `module:function`, imported on first use so that start-up does not pay for every service
    crash_reply: Reply
    direct_url: Callable[[str], str]  # the vendor's URL for the path of a direct route
    newest_time: Callable[[Database], datetime | None]  # a seed that gives no start time starts after this
    from_agent_diff: Callable[[Seed, Path], Seed]  # adapts a seed of the checkout at that path
    seed_warnings: Callable[[Database], list[str]] = lambda db: []  # what is amiss, but does not refuse a seed
    # The request without the secrets that are in no credential field. It must get the same reply.
    redacted: Callable[[Request], Request] = lambda request: request
    address: str = ""  # its name and base URL, as a model is told them. The default has its first host
    shared_hosts: tuple[str, ...] = ()  # those of its hosts that can be allowed in an environment that lacks it
    time_zone: Callable[[Database, str], str | None] = lambda db, user_id: None  # a user's, by its IANA name
    has_webhooks: bool = True  # whether an event can have an address
    fall_due: str | None = None  # `module:function` that makes the changes whose time has come
    variables: Callable[[Tokens, Database], dict[str, str]] = lambda tokens, db: {}  # more that its clients look for

    def __post_init__(self) -> None:
        object.__setattr__(self, "address", self.address or f"{self.name}: https://{self.hosts[0]}")

    @cached_property
    def handle(self) -> Callable[[Call[Any]], Reply]:
        function: Callable[[Call[Any]], Reply] = resolve_name(self.handler)
        return function

    @cached_property
    def scripting(self) -> Scripting:
        return cast(Scripting, self._beside_handler("scripting:SCRIPTING"))

    @cached_property
    def failures(self) -> Failures:
        return cast(Failures, self._beside_handler("failures:FAILURES"))

    @cached_property
    def events_of(self) -> Callable[[Call[Any], Effect], Iterable[Event]]:
        """The events of a step that has just been committed. The call is only for reading."""
        return cast(Callable[[Call[Any], Effect], Iterable[Event]], self._beside_handler("events:events_of"))

    def _beside_handler(self, name: str) -> object:
        return resolve_name(f"{self.handler.rpartition('.')[0]}.{name}")

    def serves(self, host: str) -> bool:
        return any(fnmatchcase(host, pattern) for pattern in self.hosts)
