"""Endpoints that move an environment's world along: its clock and its people."""

from pydantic import TypeAdapter

from soundstage_proxy.control.caller import own_environment
from soundstage_proxy.control.journal import addressed, step_info
from soundstage_proxy.control.messages.environments import AdvanceClock, Clock
from soundstage_proxy.control.messages.steps import ActAs, Acted
from soundstage_proxy.state import Platform
from soundstage_replicas.documents import validating
from soundstage_replicas.errors import BadInput
from soundstage_replicas.store.step import Cause
from soundstage_replicas.store.values import Duration
from soundstage_replicas.tasks.calls import check_accepted, request_for, result_of, sign_as
from soundstage_replicas.tasks.model import ScriptedCall

_DURATION = TypeAdapter(Duration)


async def advance_clock(platform: Platform, ask: AdvanceClock) -> Clock:
    """Move the clock forwards. Scheduled messages and reminders fall due."""
    if (ask.by is None) == (ask.to is None):
        raise BadInput("give exactly one of by and to")
    environment = await own_environment(platform, ask.env_id)
    async with environment.lock:
        with validating():
            by = ask.to - environment.clock if ask.to else _DURATION.validate_python(ask.by)
        await environment.move_clock(by)
        return Clock(now=environment.clock)


async def act_as(platform: Platform, ask: ActAs) -> Acted:
    """Call a vendor as a colleague. It is journalled, and no part of the agent's diff."""
    environment = await own_environment(platform, ask.env_id)
    if ask.request and not ask.call:
        service, request = addressed(ask.request, environment.record)
        sign_as(environment, service, ask.user, request)
        return Acted(step=step_info(await environment.handle(service, request, Cause("person"))), result={})
    if ask.request or not ask.call:
        raise BadInput("give exactly one of request and call")
    call = ScriptedCall.parse({**ask.call, "as": ask.user})
    step = await environment.handle(call.service, request_for(environment, call), Cause("person"))
    check_accepted(step)
    return Acted(step=step_info(step), result=result_of(step))
