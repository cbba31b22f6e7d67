"""The contract between Soundstage and a service."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar, Generic, Protocol, TypeVar
from urllib.parse import SplitResult

from soundstage_replicas.documents import Document
from soundstage_replicas.errors import MissingService
from soundstage_replicas.store.contents import Contents
from soundstage_replicas.store.database import Database, FollowOn, Row
from soundstage_replicas.store.identity import Ids
from soundstage_replicas.store.schema import Schema
from soundstage_replicas.store.seed import Seed
from soundstage_replicas.store.semantics import Rows
from soundstage_replicas.store.step import Effect, Fidelity
from soundstage_replicas.store.tokens import PLACEHOLDER, Grant, Tokens
from soundstage_replicas.store.variation import Variation, longer_lists
from soundstage_replicas.wire.fingerprints import Secrets
from soundstage_replicas.wire.http import Json, Reply, Request
from soundstage_replicas.wire.operations import Operation

Settings = TypeVar("Settings", bound=Document)


@dataclass(frozen=True)
class Peers:
    """The environment's other services of the same realm.

    Attributes:
        services: By name.
        emails: For each of them, the addresses of its people in small letters, by their ids.
        revoked: The ids that they have added to the realm's `revoked_table`.
    """

    services: Mapping[str, "Service"]
    emails: Sequence[Mapping[str, str]]
    revoked: set[str] = field(default_factory=set)

    def knows(self, email: str) -> bool:
        """Whether any of them has a person with that `email`."""
        return any(email.casefold() in it.values() for it in self.emails)


@dataclass
class Call(Generic[Settings]):
    """One request, with all that its handler may use. Nothing else may affect the reply.

    Attributes:
        request: What the client sent.
        db: The service's rows.
        contents: The bytes of files.
        settings: Those of the template's seed.
        now: The environment's time.
        ids: The source of new ids.
        tokens: Issues and reads the service's tokens.
        peers: The environment's other services of its realm.
        secrets: The operator's, which are struck from requests. An event that is signed with one restores it.
        strict_auth: Whether a token that Soundstage did not issue is refused.
        fidelity: Ask `tolerates` in its place, so that the step says what the vendor would have done.
        impersonation: Whether an OAuth grant may name whom it acts as.
        user_id: Who is calling.
        app_user_id: The environment's own user, whoever is calling.
        operation: The vendor's name for the operation. The handler sets it, for the journal.
        gap: Why we could not do what the vendor would have. The handler sets it too.
        grant: That of the token, after `sign_in`.
        objection: The first that `tolerates` was given.
    """

    request: Request
    db: Database
    contents: Contents
    settings: Settings
    now: datetime
    ids: Ids
    tokens: Tokens
    peers: Peers
    secrets: Secrets
    strict_auth: bool
    fidelity: Fidelity
    impersonation: bool
    user_id: str
    app_user_id: str
    operation: str = ""
    gap: str | None = None
    grant: Grant = PLACEHOLDER
    objection: str | None = None

    def sign_in(self, token: str | None) -> bool:
        """Act as the token's user if we issued it. False means that the vendor would refuse the token."""
        self.grant = (self.tokens.read(token) if token else None) or PLACEHOLDER
        if self.strict_auth and not self.grant.is_proof:
            return False
        if self.grant.is_proof or (self.impersonation and self.grant.user_id):
            self.user_id = self.grant.user_id
        return True

    def tolerates(self, objection: str) -> bool:
        """Whether to accept something that the vendor would not. If not, answer as the vendor does.

        Args:
            objection: What the vendor does, as in `Slack reads no JSON body for users.info`. The step keeps it.
        """
        self.objection = self.objection or objection
        return self.fidelity == "lenient"

    def follow_on(self, service: str, operation: str, arguments: Json, *, user: str) -> None:
        """Cause a step in another service once this request has succeeded, as an invitation causes mail.

        Args:
            service: Its name. If the environment lacks it, nothing follows.
            operation: As a task's call would name it.
            arguments: Likewise.
            user: Whom that step acts as, usually by e-mail address. If the service has no such user, nothing follows.
        """
        self.db.follow_ons.append(FollowOn(service, operation, arguments, user))


@dataclass(frozen=True)
class Users:
    """Where a service keeps its people: a `table` with their id first, and its columns for their address and names.

    `is_bot` is the column, if any, that marks those who are no people. With `takes_outsiders`, a task's call can
    also be made as any other e-mail address, as anyone can send mail. That address is then its `call.user_id`.
    """

    table: str
    email: str
    names: tuple[str, ...]
    is_bot: str | None = None
    takes_outsiders: bool = False


@dataclass(frozen=True)
class Realm:
    """A vendor's accounts. Services with the same realm take each other's tokens, for the user with the same address.

    Attributes:
        name: What tells it from other realms.
        token_prefix: How the vendor's tokens start.
        token_variables: Where the vendor's clients look for a token.
        hosts: On these, what no service has claimed goes to one of the realm's, as a token endpoint must.
        allowable_hosts: Those that other products need too, so that they can be allowed where the realm is absent.
        vendor_hosts: The names of others that have an API of the vendor's. A call to one that no service answers for
            is a gap.
        authorization: Gives the value of the Authorization header for a token.
        variable_prefixes: For those of the variables that hold another kind of token, how that kind starts.
        revoked_table: Where each service keeps the `id` of what it revokes. The others find those in `call.peers`.
    """

    name: str
    token_prefix: str
    token_variables: tuple[str, ...]
    hosts: tuple[str, ...] = ()
    allowable_hosts: tuple[str, ...] = ()
    vendor_hosts: frozenset[str] = frozenset()
    authorization: Callable[[str], str] = "Bearer {}".format
    variable_prefixes: Mapping[str, str] = field(default_factory=dict, hash=False)
    revoked_table: str = ""


@dataclass(frozen=True)
class RateLimit:
    """So many `requests` in so many `seconds`. Operations with the same `bucket` share the count."""

    bucket: str
    requests: int
    seconds: int


@dataclass(frozen=True)
class Event:
    """Something that the vendor would push. It follows from the journal alone, until it is signed.

    Attributes:
        kind: The vendor's name for it.
        address: Its webhook's URL, as someone chose it through the API. None for the app's own receivers.
        payload: What a WebSocket and the list of deliveries are given.
        sign: Gives the headers and the body of its POST, from the receiver's time and the attempt from 0. Receivers
            refuse a signature that looks old.
        topic: Which of the Api's `topics` it belongs to.
        deadline: The seconds for which somebody waits for the app's answer. Such an event is sent only once, and does
            not queue behind the others.
        on_answer: Turns the reply that acknowledged it into a request for `handle`, or None if that changes nothing.
            The request is taken as a step of the agent's. Give it a host that the service does not answer for, so
            that no client can send it, and name its step `acknowledgement`, so that no fault strikes it.
    """

    kind: str
    address: str | None
    payload: Json
    sign: Callable[[datetime, int], tuple[dict[str, str], bytes]]
    topic: str = ""
    deadline: float | None = None
    on_answer: Callable[[Reply], Request | None] | None = None


class Acknowledge(Protocol):
    def __call__(self, key: str, answer: Reply | None = None, /) -> None: ...


@dataclass
class WebSocket:
    """The server's end of one connection. A service subclasses it, and overrides the `on_` methods.

    Attributes:
        user_id: The environment's own user.
        number: How many of the service's connections are open, with this one.
        send: Sends a message as JSON.
        close: Ends the connection.
        acknowledge: Marks the event with that key as delivered. Its `on_answer` gets the reply, if one is given too.
    """

    ping_seconds: ClassVar[float] = 10

    user_id: str
    number: int
    send: Callable[[Json], None]
    close: Callable[[], None]
    acknowledge: Acknowledge

    def on_open(self) -> None:
        """The client has connected."""

    def on_message(self, text: str) -> None:
        """The client has sent this `text`."""

    def on_event(self, event: Event, attempt: int) -> str | None:
        """Pass on an `event` that has no address. To have it retried until it is acknowledged, return a key.

        `attempt` counts the tries, from 0.
        """
        self.send(event.payload)
        return None


def _plain_fault(kind: str, call: Call[Any], seconds: int) -> Reply:
    status = {"rate_limit": 429, "server_error": 500, "timeout": 503, "expired_token": 401}[kind]
    return Reply(status, {"retry-after": str(seconds)} if kind == "rate_limit" else {}, error=kind)


def _writes_by_method(operation: str, request: Request, reply: Reply) -> list[tuple[str, Reply]]:
    return [] if request.method in ("GET", "HEAD", "OPTIONS") else [(operation, reply)]


@dataclass(frozen=True, kw_only=True)
class Api:
    """What a service does.

    Attributes:
        handle: Answers a request.
        operations: Lists what it can do, for models and for tasks.
        request_for: Makes the request for a task's call, from an operation's name and arguments, or raises BadInput.
        result_of: Gives what a task's `${name...}` reads, from the JSON of a reply.
        other_steps: The names that a step can have besides those of the operations.
        inner_operations: Those that a request holds and the name of its step may lack, as in a batch.
        stray_write: A call that any user may make and no task wants. `task check` tries it.
        variations: Gives `task check` the other outcomes of a row, from the service's rows, its table and the row. It
            is also asked about the user's own row, for harmless things that belong to no other.
        writes_in: Gives the name and the reply of each write that a step attempted, from its operation, request and
            reply. By default, any request but GET, HEAD and OPTIONS is one.
        usage: Heads a look-up, with how requests are sent.
        notes: Exceptions to that, which every description of the API repeats.
        describe_type: Gives the definition of a named type, if there is one.
        crash_reply: What the client gets if `handle` raises anything but a Refusal.
        fault_reply: The vendor's reply for rate_limit, server_error, timeout or expired_token, given seconds to wait.
        rate_limits: The documented ones of an operation.
        events_of: The events of a step that has just been committed, whose `rows` each have a `table`, `before` and
            `after`. The call is only for reading.
        has_webhooks: Whether an event can have an address.
        topics: The groups of events for which an app can have separate URLs. A receiver with one of these for its
            address gets only that group.
        make_scheduled_changes: Makes those whose time has come, when the clock is moved. They count as the agent's,
            so make any that it did not schedule inside `call.db.automatic()`.
    """

    handle: Callable[[Call[Any]], Reply]
    operations: Callable[[], Iterable[Operation]]
    request_for: Callable[[str, Json], Request]
    result_of: Callable[[Json], Json] = dict
    other_steps: Sequence[str] = ()
    inner_operations: Callable[[Request], Iterable[str]] = lambda request: ()
    stray_write: tuple[str, Json] | None = None
    variations: Callable[[Rows, str, Json], Iterable[Variation]] = longer_lists
    writes_in: Callable[[str, Request, Reply], Iterable[tuple[str, Reply]]] = _writes_by_method
    usage: str = ""
    notes: Sequence[str] = ()
    describe_type: Callable[[str], str | None] = lambda name: None
    crash_reply: Reply = field(default_factory=lambda: Reply(500))
    fault_reply: Callable[[str, Call[Any], int], Reply] = _plain_fault
    rate_limits: Callable[[str], Iterable[RateLimit]] = lambda operation: ()
    events_of: Callable[[Call[Any], Effect], Iterable[Event]] = lambda call, step: ()
    has_webhooks: bool = True
    topics: Sequence[str] = ()
    make_scheduled_changes: Callable[[Call[Any]], None] | None = None

    @cached_property
    def listed(self) -> list[Operation]:
        return list(self.operations())

    @property
    def step_names(self) -> list[str]:
        return [*(it.name for it in self.listed), *self.other_steps]


@dataclass(frozen=True, kw_only=True)
class Service:
    """What an entry point in the group `soundstage.services` names.

    Attributes:
        name: That of the entry point. Templates, tasks and specs use it.
        base_url: Where its API is.
        hosts: Those that it answers for, such as `*.example.com`, or `example.com/notes` for a part of a shared one.
        realm: Its accounts.
        schema: Its tables.
        users: Where it keeps its people.
        api: An Api, or its `module:name` so that it is imported only when it is first used.
        address: Its name and URLs as a model is told them, if `name: base_url` will not do.
        templates: The seed files that it ships, by their templates' names.
        settings: What a seed's `settings` may hold.
        websockets: What answers a WebSocket, by its host and path.
        events_path: Where the vendor's own framework for apps takes events over HTTP, such as `/slack/events`.
        credential_fields: By URL, the fields of a query or a body that hold a secret.
        redacted: The request without any other secret, for the journal. It must get the same reply.
        token_prefix: How a user's tokens start, if not as the realm says, from the user's row.
        scopes: Those with which a token can be issued. Without any, every token may do everything.
        widest_scopes: The fewest of those that open all of it.
        variables: More that its clients look for, besides a token.
        credential_files: The JSON files that its clients sign in with, by the variable that names each. It is given
            the grant of the user's token. In a file, `oauth.PRIVATE_KEY` stands for an RSA key, which the client makes,
            and `oauth.ENCRYPTED_KEY` for one with `oauth.PASSPHRASE`.
        home_files: For clients that look only in the home folder: by path there, the variable of one of those files.
            A sealed command finds a copy of it in its own home.
        proxy_variables: Where its clients look for a proxy, if not in the usual ones.
        direct_url: The vendor's URL for the path of a direct route, if that is not just below `base_url`.
        time_zone: A user's, by its IANA name.
        identifier_prefixes: Those by which people name its rows, such as `CHK` for CHK-12.
        newest_time: A seed that gives no start time starts after this.
        seed_warnings: What is amiss in a seed, but does not refuse it.
        from_agent_diff: Adapts a seed of the checkout at that path, for a service that Agent-Diff has too.
    """

    name: str
    base_url: str
    hosts: tuple[str, ...]
    realm: Realm
    schema: Schema
    users: Users
    api: Api | str
    address: str = ""
    templates: Mapping[str, Path] = field(default_factory=dict)
    settings: type[Document] = Document
    websockets: Mapping[str, type[WebSocket]] = field(default_factory=dict)
    events_path: str = ""
    credential_fields: Callable[[SplitResult], Set[str]] = lambda url: {"access_token"}
    redacted: Callable[[Request], Request] = lambda request: request
    token_prefix: Callable[[Row], str] = lambda user: ""
    scopes: Callable[[], Collection[str]] = tuple
    widest_scopes: tuple[str, ...] = ()
    variables: Callable[[Tokens, Database], dict[str, str]] = lambda tokens, db: {}
    credential_files: Callable[[Tokens, Database, Grant], Mapping[str, Json]] = lambda tokens, db, grant: {}
    home_files: Mapping[str, str] = field(default_factory=dict)
    proxy_variables: tuple[str, ...] = ()
    direct_url: Callable[[str], str] | None = None
    time_zone: Callable[[Database, str], str | None] = lambda db, user_id: None
    identifier_prefixes: Callable[[Database], Iterable[str]] = lambda db: ()
    newest_time: Callable[[Database], datetime | None] = lambda db: None
    seed_warnings: Callable[[Database], list[str]] = lambda db: []
    from_agent_diff: Callable[[Seed, Path], Seed] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "address", self.address or f"{self.name}: {self.base_url}")

    def _with_settings(self, settings: Document) -> "Service":
        """As a template with those settings has it."""
        return self

    @cached_property
    def all_hosts(self) -> list[str]:
        return list(dict.fromkeys([*self.hosts, *self.realm.hosts, *self.websockets]))

    @cached_property
    def loaded_api(self) -> Api:
        try:
            api = resolve_name(self.api) if isinstance(self.api, str) else self.api
        except (Exception, SystemExit) as error:
            raise MissingService(
                f"the service {self.name!r} is broken: importing {self.api} raised {error!r}"
            ) from error
        if not (isinstance(api, Api) and all(map(callable, (api.handle, api.operations, api.request_for)))):
            raise MissingService(f"the service {self.name!r} is broken: its api must be an Api, of functions")
        return api


def schemas_of(services: Mapping[str, Service]) -> dict[str, Schema]:
    return {name: it.schema for name, it in services.items()}
