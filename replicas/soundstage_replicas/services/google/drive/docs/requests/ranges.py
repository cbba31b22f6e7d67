"""Named ranges. Each index knows those that it is in, so they move with every edit."""

from collections.abc import Collection
from dataclasses import replace

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.common.cpu_limit import check_time_left
from soundstage_replicas.services.google.common.errors import invalid_argument
from soundstage_replicas.services.google.drive.docs.model import STRUCTURE, Mark, Tab, check_size, new_id, to_units
from soundstage_replicas.services.google.drive.docs.requests.editing import Editing, Handler
from soundstage_replicas.services.google.drive.docs.requests.text import check_deletion, delete, replacement
from soundstage_replicas.services.google.drive.docs.resource import range_spans

MAX_NAME_UNITS = 256
MAX_OVERLAPPING = 50


def create_named_range(editing: Editing, request: Json) -> Json:
    name = request.get("name", "")
    if not 0 < len(name.encode("utf-16-le")) <= 2 * MAX_NAME_UNITS:
        raise invalid_argument(f"The name of a named range must have between 1 and {MAX_NAME_UNITS} characters.")
    tab, segment, start, end = editing.span(request).whole_characters()
    range_id = new_id(editing.ids, "kix.")

    def within(mark: Mark) -> Mark:
        if len(mark.ranges) >= MAX_OVERLAPPING:
            raise invalid_argument(f"At most {MAX_OVERLAPPING} named ranges can overlap.")
        return replace(mark, ranges=(*mark.ranges, range_id))

    segment.remark(start, end, within)
    tab.ranges[range_id] = name
    return {"namedRangeId": range_id}


def _named(editing: Editing, request: Json, name_key: str) -> list[tuple[Tab, list[str]]]:
    range_id, name = request.get("namedRangeId"), request.get(name_key)
    if bool(range_id) == bool(name):
        raise invalid_argument("ID or name for named range must be set.")
    tabs = editing.tabs(request)
    found = [(tab, [id for id, it in tab.ranges.items() if id == range_id or it == name]) for tab in tabs]
    if range_id and not any(ids for _, ids in found):
        raise invalid_argument(f"The named range with ID {range_id[:100]} was not found.")
    return [it for it in found if it[1]]


def delete_named_range(editing: Editing, request: Json) -> None:
    for tab, ids in _named(editing, request, "name"):
        _forget(tab, set(ids))


def _forget(tab: Tab, ids: Collection[str]) -> None:
    def outside(mark: Mark) -> Mark:
        return replace(mark, ranges=tuple(it for it in mark.ranges if it not in ids))

    for id, pieces in range_spans(tab).items():
        for segment_id, start, end in pieces if id in ids else ():
            tab.segments[segment_id].remark(start, end, outside)
    tab.ranges = {id: name for id, name in tab.ranges.items() if id not in ids}


def replace_named_range_content(editing: Editing, request: Json) -> None:
    units = to_units(request.get("text", ""))
    for tab, ids in _named(editing, request, "namedRangeName"):
        for id in ids:
            check_time_left()
            for number, (segment_id, start, end) in reversed(list(enumerate(range_spans(tab)[id]))):
                segment = tab.segments[segment_id]
                check_deletion(segment, start, end)
                check_size(len(segment) + len(units) - (end - start))
                new = replacement(segment, start, "" if number else units)
                if segment.text[start] in STRUCTURE:
                    segment.splice(start, end, new)
                else:
                    segment.splice(start, start, new)
                    delete(segment, start + len(new), end + len(new))


HANDLERS: dict[str, Handler] = {
    "createNamedRange": create_named_range,
    "deleteNamedRange": delete_named_range,
    "replaceNamedRangeContent": replace_named_range_content,
}
