"""Named ranges. Each index knows those that it is in, so they move with every edit."""

from dataclasses import replace
from functools import partial

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.common.cpu_limit import check_time_left
from soundstage_replicas.services.google.common.errors import invalid_argument
from soundstage_replicas.services.google.drive.docs.model import Mark, Segment, Tab, check_size, new_id, to_units
from soundstage_replicas.services.google.drive.docs.requests.editing import Editing, Handler
from soundstage_replicas.services.google.drive.docs.requests.text import check_deletion, replace_range

MAX_NAME_UNITS = 256
MAX_OVERLAPPING = 50
_MAX_DRIFT = 1000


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


def _named(editing: Editing, request: Json, name_key: str) -> list[tuple[Tab, str]]:
    range_id, name = request.get("namedRangeId"), request.get(name_key)
    if bool(range_id) == bool(name):
        raise invalid_argument("ID or name for named range must be set.")
    tabs = editing.tabs(request)
    found = [(tab, id) for tab in tabs for id, it in tab.ranges.items() if id == range_id or it == name]
    if range_id and not found:
        raise invalid_argument(f"The named range with ID {range_id[:100]} was not found.")
    return found


def delete_named_range(editing: Editing, request: Json) -> None:
    for tab, id in _named(editing, request, "name"):
        for segment, start, end in _pieces(editing, tab, id):
            segment.remark(start, end, partial(_outside, id))
        del tab.ranges[id]


def _outside(range_id: str, mark: Mark) -> Mark:
    return replace(mark, ranges=tuple(it for it in mark.ranges if it != range_id))


def replace_named_range_content(editing: Editing, request: Json) -> None:
    units = to_units(request.get("text", ""))
    for tab, id in _named(editing, request, "namedRangeName"):
        for number, (segment, start, end) in reversed(list(enumerate(_pieces(editing, tab, id)))):
            check_deletion(segment, start, end)
            check_size(len(segment) + len(units) - (end - start))
            replace_range(segment, start, end, "" if number else units)


def _pieces(editing: Editing, tab: Tab, id: str) -> list[tuple[Segment, int, int]]:
    """A batch may name many ranges, so each is sought only near where it was last seen."""
    check_time_left()
    seen = editing.sightings.get(id)
    if not seen or seen[0].drift - seen[3] > _MAX_DRIFT:
        for segment in tab.segments.values():
            for other, pieces in segment.range_pieces(0, len(segment)).items():
                editing.sightings[other] = segment, pieces[0][0], pieces[-1][1], segment.drift
    if id not in editing.sightings:
        return []
    segment, start, end, drift = editing.sightings[id]
    slack = segment.drift - drift
    return [(segment, *it) for it in segment.range_pieces(max(start - slack, 0), end + slack).get(id, ())]


HANDLERS: dict[str, Handler] = {
    "createNamedRange": create_named_range,
    "deleteNamedRange": delete_named_range,
    "replaceNamedRangeContent": replace_named_range_content,
}
