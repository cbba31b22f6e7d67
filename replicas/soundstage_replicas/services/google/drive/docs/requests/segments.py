"""Headers and footers, and the sections that they belong to."""

import re
from dataclasses import replace
from functools import partial

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.common.errors import invalid_argument
from soundstage_replicas.services.google.drive.docs.model import PLAIN, SECTION, Mark, Segment, Tab, new_id
from soundstage_replicas.services.google.drive.docs.requests.editing import Editing, Handler


def sections(tab: Tab) -> list[tuple[int, Mark]]:
    return [(it.start(), tab.body.marks[it.start()]) for it in re.finditer(SECTION, tab.body.text)]


def _create(place: str, editing: Editing, request: Json) -> Json:
    if request.get("type") != "DEFAULT":
        raise invalid_argument(f"The {place} type must be specified.")
    tab, segment, index = editing.point(request.get("sectionBreakLocation", {}))
    if segment.text[index] != SECTION:
        raise invalid_argument("The provided section break location is invalid.")
    key, mark = f"default{place.title()}Id", segment.marks[index]
    if key in (mark.props if index else tab.segment_ids):
        raise invalid_argument(f"Default {place} already exists.")
    segment_id = new_id(editing.ids, "kix.")
    if index:
        segment.marks[index] = replace(mark, props=mark.props | {key: segment_id})
    else:
        tab.segment_ids[key] = segment_id
    tab.segments[segment_id] = Segment("\n", [PLAIN], place)
    return {f"{place}Id": segment_id}


def _delete(place: str, editing: Editing, request: Json) -> None:
    tab, segment_id = editing.tab(request.get("tabId")), request.get(f"{place}Id", "")
    if segment_id not in tab.segments or tab.segments.pop(segment_id).place != place:
        raise invalid_argument(f"The {place} with ID {segment_id[:100]} was not found.")

    def without(style: Json) -> Json:
        return {name: it for name, it in style.items() if it != segment_id}

    tab.segment_ids = without(tab.segment_ids)
    for index, mark in sections(tab):
        tab.body.marks[index] = replace(mark, props=without(mark.props))


HANDLERS: dict[str, Handler] = {
    "createHeader": partial(_create, "header"),
    "createFooter": partial(_create, "footer"),
    "deleteHeader": partial(_delete, "header"),
    "deleteFooter": partial(_delete, "footer"),
}
