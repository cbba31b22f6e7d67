"""A live environment: a cache of its templates plus its journal."""

import asyncio
import logging
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from typing import Any, Protocol

from soundstage_replicas.errors import BadInput, LimitReached, StorageFailed
from soundstage_replicas.runtime.faults import Fault, Faults
from soundstage_replicas.runtime.handler_runner import HandlerRunner
from soundstage_replicas.runtime.redaction import Redactor
from soundstage_replicas.store.claims import Claim
from soundstage_replicas.store.contents import Contents
from soundstage_replicas.store.copies import Copy
from soundstage_replicas.store.database import Database
from soundstage_replicas.store.identity import Ids, Tokens
from soundstage_replicas.store.journal import Journal, StepTaken
from soundstage_replicas.store.records import EnvironmentRecord, wall_time
from soundstage_replicas.store.service import Call, Service
from soundstage_replicas.store.step import AGENT, REFUSED, Cause, Effect, Step
from soundstage_replicas.store.templates import Template
from soundstage_replicas.store.values import LAST_YEAR
from soundstage_replicas.wire.http import Request

logger = logging.getLogger(__name__)

# Only a write moves the clock, so the same writes give the same rows whatever is read in between.
TICK = timedelta(seconds=1)
MAX_STEPS = 1_000_000

_CLOCK_REQUEST = Request("POST", "https://clock.soundstage.invalid/advance")


class Colleagues(Protocol):
    """Scripted colleagues. All that they know follows from the steps that they are shown."""

    def observe(self, effect: Effect) -> None: ...

    async def act(self, environment: "LiveEnvironment") -> None: ...


Observer = Callable[["LiveEnvironment", Step], None]


class LiveEnvironment:
    def __init__(
        self,
        record: EnvironmentRecord,
        templates: dict[str, Template],
        contents: Contents,
        journal: Journal | None = None,
        colleagues: Colleagues | None = None,
        observers: Sequence[Observer] = (),
    ) -> None:
        """Without a journal it is a throwaway: nothing that happens in it is kept."""
        self.record = record
        self.templates = templates
        self.clock = record.start.astimezone(UTC)
        self.length = 0
        self.faults = _faults_of(record, templates)
        self.lock = asyncio.Lock()  # held while a request is half done
        self.redactor = Redactor(record.token_key)
        self._contents = contents
        self._journal = journal
        self._colleagues = colleagues
        self._observers = observers
        self._databases: dict[str, Copy] = {}
        self._id_counter = 0
        self._runner = HandlerRunner()

    def check_has(self, service: str) -> None:
        if service not in self.templates:
            raise BadInput(f"this environment has no {service} template")

    def database(self, service: str) -> Database:
        if service not in self._databases:
            self._databases[service] = self.templates[service].copy()
        return self._databases[service]

    @property
    def is_intact(self) -> bool:
        return all(db.is_intact for db in self._databases.values())

    def tokens(self, service: str) -> Tokens:
        return self.redactor.tokens(self.templates[service].service)

    async def handle(self, service: str, request: Request, cause: Cause = AGENT) -> Step:
        """Answer one request. Its writes count only once its step is in the journal."""
        request = self.redactor.without_secrets(self.templates[service].service, request)
        async with self.lock:
            if self._colleagues:
                await self._colleagues.act(self)  # a fork or a crash may have cut them short
            step = await self.take(service, request, cause)
            if self._colleagues:
                with suppress(StorageFailed, LimitReached):  # this step stands, and the next one resumes them
                    await self._colleagues.act(self)
        if self.faults and self._journal:
            await asyncio.sleep(self.faults.hang_seconds(step))
        return step

    async def take(self, service: str, request: Request, cause: Cause) -> Step:
        """As `handle`, for a caller that holds the lock."""
        while True:
            try:
                with Claim():
                    return await self._attempt(self.templates[service].service, request, cause)
            except StepTaken as taken:
                self.apply(taken.missed)

    async def move_clock(self, by: timedelta, rule: str | None = None) -> None:
        """Let time pass, and whatever falls due happen. The caller holds the lock."""
        if by < timedelta(0) or (self.clock + by).year > LAST_YEAR:
            raise BadInput(f"the clock moves only forwards, and no further than the year {LAST_YEAR}")
        cause = Cause("clock", rule, self.clock + by)
        services = [name for name, it in self.templates.items() if it.service.fall_due]
        for service in services or list(self.templates)[:1]:
            await self.take(service, _CLOCK_REQUEST, cause)

    async def resend(self, service: str, recorded: Request, cause: Cause = AGENT) -> Step:
        """Answer a request from the journal as the user who sent it. Gives the step as the journal would hold it."""
        replica = self.templates[service].service
        step = await self.handle(service, self.redactor.restored(replica, recorded), cause)
        return self.redactor.redacted(replica, step)

    async def repeat(self, step: Step) -> Step:
        """Take a step from the journal again, whoever took it."""
        at = step.clock if step.origin == "clock" or self.record.wall_clock else None
        cause = Cause(step.origin, None if step.origin == "agent" else step.rule, at)
        return await self.resend(step.service, step.request, cause)

    def apply(self, effects: Iterable[Effect]) -> None:
        """Take on steps from the journal."""
        for effect in effects:
            for change in effect.rows:
                self.database(effect.service).apply(change)
            self._advance(effect)

    def skip_past(self, effect: Effect) -> None:
        """In a throwaway, carry on as if that step had just been taken."""
        self.length = effect.number
        self.clock, self._id_counter = max(self.clock, effect.clock), max(self._id_counter, effect.id_counter)

    def call(self, service: str, request: Request, now: datetime) -> Call[Any]:
        """All that a handler may use."""
        template = self.templates[service]
        return Call(
            request,
            self.database(service),
            self._contents,
            template.settings,
            now=now,
            ids=Ids(f"{self.record.seed}:{template.digest}", self._id_counter),
            tokens=self.tokens(service),
            secrets=self.redactor.secrets,
            strict_auth=self.record.strict_auth,
            user_id=self.record.users[service],
            app_user_id=self.record.users[service],
        )

    async def _attempt(self, service: Service, request: Request, cause: Cause) -> Step:
        if self.length >= MAX_STEPS:
            raise LimitReached(f"this environment has reached the limit of {MAX_STEPS:,} steps")
        call = self.call(service.name, request, cause.at or self._next_time())
        call.db.begin()
        try:
            step = await self._step(service, call, cause)
            if self._journal:
                await self._journal.append(self.record.id, self.redactor.redacted(service, step))
        except BaseException:
            call.db.rollback()
            raise
        finally:
            call.db.commit()
        self._advance(step)
        await self._tell_observers(step)
        return step

    async def _tell_observers(self, step: Step) -> None:
        try:
            for observer in self._observers:
                observer(self, step)
        except Exception as error:  # the step is committed, so its request must still be answered
            logger.exception("Cannot derive the events of %s %s", step.service, step.operation)
            if self._journal:
                with suppress(StorageFailed):
                    await self._journal.note_gap(self.record.id, step.number, f"its events crashed with {error!r}")

    async def _step(self, service: Service, call: Call[Any], cause: Cause) -> Step:
        request = call.request
        reply = await self._runner.answer(service, call, cause.origin)
        call.operation = call.operation or f"{request.method} {request.target.path}"
        strike = self.faults.strike(service, call, reply) if self.faults and cause.origin == "agent" else None
        if strike and strike.reply:
            call.db.rollback()
            reply, call.gap = strike.reply, None
        wrote = bool(call.db.statements)
        clock = call.now if wrote or cause.at or self.record.wall_clock else self.clock
        is_refusal = cause.origin == "person" and reply.is_error
        return Step(
            number=self.length + 1,
            service=service.name,
            operation=call.operation,
            clock=clock + strike.waited if strike and not self.record.wall_clock else clock,
            id_counter=call.ids.counter if wrote else self._id_counter,
            gap=call.gap,
            statements=call.db.statements,
            user_id=call.user_id,
            request=request,
            reply=replace(reply, headers={**reply.headers, "date": format_datetime(call.now, usegmt=True)}),
            origin=cause.origin,
            rule=strike.rule if strike else cause.rule,
            fault=strike.kind if strike else REFUSED if is_refusal else None,
        )

    def _next_time(self) -> datetime:
        if self.record.wall_clock:
            return max(wall_time(), self.clock + timedelta(milliseconds=1))
        return self.clock + TICK

    def _advance(self, effect: Effect) -> None:
        self.length, self.clock, self._id_counter = effect.number, effect.clock, effect.id_counter
        if self.faults:
            self.faults.observe(effect)
        if self._colleagues:
            self._colleagues.observe(effect)


def _faults_of(record: EnvironmentRecord, templates: dict[str, Template]) -> Faults | None:
    limited = {name: it.service for name, it in templates.items() if record.rate_limits}
    return Faults(list(map(Fault.parse, record.faults)), record.seed, limited) if record.faults or limited else None
