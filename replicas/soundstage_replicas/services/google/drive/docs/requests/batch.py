"""Applying a batch. It works on a loaded document, so one that is refused has changed nothing."""

from soundstage_replicas.plugin import Ids, Json
from soundstage_replicas.services.google.common.cpu_limit import check_time_left
from soundstage_replicas.services.google.common.errors import GoogleError, Lacking, invalid_argument
from soundstage_replicas.services.google.drive.docs.blocks import objects_in
from soundstage_replicas.services.google.drive.docs.model import Document, Tab, check_size
from soundstage_replicas.services.google.drive.docs.requests import (
    elements,
    lists,
    ranges,
    segments,
    styles,
    tables,
    tabs,
    text,
)
from soundstage_replicas.services.google.drive.docs.requests.editing import Editing, Handler

MAX_REQUESTS = 10_000

HANDLERS: dict[str, Handler] = {
    kind: handler
    for module in (text, styles, lists, tables, ranges, tabs, segments, elements)
    for kind, handler in module.HANDLERS.items()
}


def apply(document: Document, requests: list[Json], ids: Ids) -> list[Json]:
    if not requests:
        raise invalid_argument("Must specify at least one request.")
    if len(requests) > MAX_REQUESTS:
        raise invalid_argument(f"A batch can hold at most {MAX_REQUESTS:,} requests.")
    editing = Editing(document, ids)
    replies = [_apply_one(editing, request, index) for index, request in enumerate(requests)]
    for tab in document.tabs:
        _drop_unused_segments(tab)
    return replies


def _apply_one(editing: Editing, request: Json, index: int) -> Json:
    check_time_left()
    if not request:
        raise invalid_argument(f"Invalid requests[{index}]: No request set.")
    kind, *others = request
    if others:
        raise invalid_argument(
            f"Invalid value at 'requests[{index}]' (oneof), oneof field 'request' is already set. "
            f"Cannot set '{others[0]}'"
        )
    if kind not in HANDLERS:
        raise Lacking(f"The request {kind}")
    try:
        reply = HANDLERS[kind](editing, request[kind])
        check_size(sum(map(len, editing.document.segments())))
    except GoogleError as error:
        if isinstance(error, Lacking) or error.reply.status != 400:
            raise
        raise invalid_argument(f"Invalid requests[{index}].{kind}: {error.message}") from None
    return {} if reply is None else {kind: reply}


def _drop_unused_segments(tab: Tab) -> None:
    """A footnote goes with its reference, and a section's header or footer with the section."""
    if len(tab.segments) > 1:
        used = {"", *tab.segment_ids.values(), *(it["id"] for _, it in objects_in(tab.body, "footnote"))}
        used.update(it for _, mark in segments.sections(tab) for name, it in mark.props.items() if name.endswith("Id"))
        tab.segments = {id: it for id, it in tab.segments.items() if id in used}
