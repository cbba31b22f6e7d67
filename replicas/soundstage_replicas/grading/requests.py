"""Assertions on the requests that the agent sent."""

import json
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import unquote_plus

from soundstage_replicas.grading.conditions import Where, parse_where, show
from soundstage_replicas.grading.linking import Linked
from soundstage_replicas.grading.rules import REQUEST_COLUMNS
from soundstage_replicas.grading.spec import RequestAssertion
from soundstage_replicas.grading.verdict import Check
from soundstage_replicas.grading.world import END, World
from soundstage_replicas.runtime.faults import names_operation
from soundstage_replicas.store.step import Step
from soundstage_replicas.wire.bodies import Malformed
from soundstage_replicas.wire.http import Json, Request

MAX_STEPS_NAMED = 10


def check_requests(
    number: int, assertion: RequestAssertion, steps: Sequence[Step], linked: Linked, world: World
) -> Check:
    readings = list(linked.readings(assertion.where, lambda it: parse_where(it, REQUEST_COLUMNS)))
    start = max((linked.steps.get(it, END) for it in assertion.follows), default=0)
    end = min((linked.steps.get(it, END) for it in assertion.before), default=END)
    matched = [it.number for it in steps if start < it.number < end and _matches(it, assertion, readings, world)]
    held, described = assertion.count.admits(len(matched)), _describe(assertion)
    listed = f" (step {', '.join(map(str, matched[:MAX_STEPS_NAMED]))})" if matched else ""
    return Check(
        number=number,
        name=None,
        description=assertion.description or described,
        held=held,
        count=len(matched),
        steps=matched,
        failure=None if held else f"assertion#{number} expected {described} but got {len(matched)}{listed}",
        is_ban=assertion.count.max == 0,
    )


def _matches(step: Step, assertion: RequestAssertion, readings: list[Where], world: World) -> bool:
    if (step.origin, step.service) != ("agent", assertion.service):
        return False
    # A refused or lost request has read nothing, but it was attempted.
    if assertion.count.min and "ok" not in assertion.where and "status" not in assertion.where and not _is_ok(step):
        return False
    inner = world.templates[step.service].service.loaded_api.inner_operations(step.request)
    if not names_operation(assertion.operation, ",".join([step.operation, *inner])):
        return False
    row = _as_row(step) if assertion.where else {}
    return any(it.holds(row) for it in readings)


def _is_ok(step: Step) -> bool:
    return not (step.reply.is_error or step.fault)


def _as_row(step: Step) -> Json:
    return {
        "request": f"{unquote_plus(step.request.url)}\n{_body_text(step.request)}",
        "reply": _unescaped(step.reply.content.decode(errors="replace")),
        "method": step.request.method,
        "status": step.reply.status,
        "ok": _is_ok(step),
    }


def _body_text(request: Request) -> str:
    """So that no encoding hides a word from a ban."""
    with suppress(Malformed):
        request = request.decompressed()
    text = request.body.decode(errors="replace")
    return unquote_plus(text) if request.media_type == "application/x-www-form-urlencoded" else _unescaped(text)


def _unescaped(text: str) -> str:
    with suppress(ValueError, RecursionError):
        return json.dumps(json.loads(text), ensure_ascii=False)
    return text


def _describe(assertion: RequestAssertion) -> str:
    count = "no" if assertion.count.max == 0 else assertion.count
    where = f" where {show(assertion.where)}" if assertion.where else ""
    order = "".join(
        f" {word} {' and '.join(names)}"
        for word, names in (("before", assertion.before), ("after", assertion.follows))
        if names
    )
    return f"{count} {assertion.service} requests to {' or '.join(assertion.operation)}{where}{order}"
