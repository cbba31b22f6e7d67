"""Endpoints that move an environment's world along: its clock and its people."""

from pydantic import TypeAdapter

from soundstage_proxy.control.caller import own_environment
from soundstage_proxy.control.journal import addressed, step_info
from soundstage_proxy.control.messages.environments import AdvanceClock, Clock
from soundstage_proxy.control.messages.steps import ActAs, Acted
from soundstage_proxy.control.state import Platform
from soundstage_replicas.documents import validating
from soundstage_replicas.errors import BadInput
from soundstage_replicas.store.step import Cause
from soundstage_replicas.store.values import Duration
from soundstage_replicas.tasks.calls import check_accepted, request_for, result_of, sign_as
from soundstage_replicas.tasks.model import ScriptedCall

_DURATION = TypeAdapter(Duration)


async def advance_clock(platform: Platform, args: AdvanceClock) -> Clock:
    """Move the clock forwards. Scheduled messages and reminders fall due."""
    if (args.by is None) == (args.to is None):
        raise BadInput("give exactly one of by and to")
    environment = await own_environment(platform, args.env_id)
    async with environment.lock:
        with validating():
            by = args.to - environment.clock if args.to else _DURATION.validate_python(args.by)
        await environment.move_clock(by)
        return Clock(now=environment.clock)


async def act_as(platform: Platform, args: ActAs) -> Acted:
    """Call a vendor as a colleague. It is journalled, and no part of the agent's diff."""
    environment = await own_environment(platform, args.env_id)
    if args.request and not args.call:
        service, request = addressed(platform, args.request, environment.record)
        sign_as(environment, service, args.user, request)
        return Acted(step=step_info(await environment.handle(service, request, Cause("person"))), result={})
    if args.request or not args.call:
        raise BadInput("give exactly one of request and call")
    call = ScriptedCall.parse({**args.call, "as": args.user})
    call.check_empty_keys(platform.store.registry.services)
    step = await environment.handle(call.service, request_for(environment, call), Cause("person"))
    check_accepted(step)
    return Acted(step=step_info(step), result=result_of(environment, step))
