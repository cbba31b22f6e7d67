"""Applying a batch. It works on a loaded document, so one that is refused has changed nothing."""

from functools import partial

from soundstage_replicas.plugin import Ids, Json
from soundstage_replicas.services.google.common.cpu_limit import check_time_left
from soundstage_replicas.services.google.drive.batches import apply_each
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

HANDLERS: dict[str, Handler] = {
    kind: handler
    for module in (text, styles, lists, tables, ranges, tabs, segments, elements)
    for kind, handler in module.HANDLERS.items()
}


def apply(document: Document, requests: list[Json], ids: Ids) -> list[Json]:
    editing = Editing(document, ids)
    replies = apply_each(requests, HANDLERS, partial(_apply_one, editing), oneof="request")
    for tab in document.tabs:
        _drop_unused_segments(tab)
    return replies


def _apply_one(editing: Editing, kind: str, body: Json) -> Json | None:
    check_time_left()
    reply = HANDLERS[kind](editing, body)
    check_size(sum(map(len, editing.document.segments())))
    return reply


def _drop_unused_segments(tab: Tab) -> None:
    """A footnote goes with its reference, and a section's header or footer with the section."""
    if len(tab.segments) > 1:
        used = {"", *tab.segment_ids.values(), *(it["id"] for _, it in objects_in(tab.body, "footnote"))}
        used.update(it for _, mark in segments.sections(tab) for name, it in mark.props.items() if name.endswith("Id"))
        tab.segments = {id: it for id, it in tab.segments.items() if id in used}
