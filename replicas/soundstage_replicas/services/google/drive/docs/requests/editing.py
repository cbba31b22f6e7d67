"""What every kind of request needs: the document, and the places in it that a request names."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from soundstage_replicas.plugin import Ids, Json
from soundstage_replicas.services.google.common.errors import invalid_argument
from soundstage_replicas.services.google.common.messages import Types
from soundstage_replicas.services.google.drive.docs.model import STRUCTURE, Document, Segment, Tab, from_units

TYPES = Types(Path(__file__).parent.with_name("types.json"), "google.apps.docs.v1")

_JOINS = re.compile("[\u200d\U0001f3fb-\U0001f3ff]")  # a joiner, or the tone of an emoji


class Point(NamedTuple):
    tab: Tab
    segment: Segment
    at: int


class Span(NamedTuple):
    tab: Tab
    segment: Segment
    start: int
    end: int

    def whole_characters(self) -> "Span":
        start, end = self.start - splits_pair(self.segment, self.start), self.end + splits_pair(self.segment, self.end)
        return self._replace(start=start, end=end)


@dataclass
class Editing:
    document: Document
    ids: Ids
    # Where each named range was when they were last looked for: its segment, start and end, and the segment's drift.
    sightings: dict[str, tuple[Segment, int, int, int]] = field(default_factory=dict)

    def tab(self, tab_id: str | None) -> Tab:
        for tab in self.document.tabs:
            if tab.id == tab_id if tab_id else tab.parent_id is None:
                return tab
        raise invalid_argument("Cannot apply request to an invalid tab ID.")

    def tabs(self, request: Json) -> list[Tab]:
        """Those of its `tabsCriteria`, or else all."""
        wanted = dict.fromkeys(request.get("tabsCriteria", {}).get("tabIds", ()))
        return list({tab.id: tab for tab in map(self.tab, wanted)}.values()) or self.document.tabs

    def _segment(self, place: Json) -> tuple[Tab, Segment]:
        tab, segment_id = self.tab(place.get("tabId")), place.get("segmentId", "")
        if segment_id not in tab.segments:
            raise invalid_argument(
                f"Segment with ID {segment_id[:100]} was not found. If a segment ID is provided, it must be a header, "
                "footer or footnote ID. Use an empty segment ID to reference the body."
            )
        return tab, tab.segments[segment_id]

    def point(self, location: Json) -> Point:
        tab, segment = self._segment(location)
        _check_index(segment, index := location.get("index", 0))
        return Point(tab, segment, index)

    def insertion_point(self, request: Json) -> Point:
        if "endOfSegmentLocation" in request:
            if "location" in request:
                raise invalid_argument("Only one of location and end_of_segment_location can be set.")
            tab, segment = self._segment(request["endOfSegmentLocation"])
            return Point(tab, segment, len(segment) - 1)
        if "location" not in request:
            raise invalid_argument("The insertion location must be set.")
        point = self.point(request["location"])
        if point.segment.text[point.at] in STRUCTURE:
            raise invalid_argument(
                "The insertion index must be inside the bounds of an existing paragraph. You can still create new "
                "paragraphs by inserting newlines."
            )
        if _splits_cluster(point.segment, point.at):
            raise invalid_argument("The insertion index cannot be within a grapheme cluster.")
        return point

    def span(self, request: Json, *, takes_first_section: bool = False) -> Span:
        given = request.get("range", {})
        if "endIndex" not in given:
            raise invalid_argument("Invalid range: must contain a start and end index.")
        tab, segment = self._segment(given)
        start, end = given.get("startIndex", 0), given["endIndex"]
        if start == end:
            raise invalid_argument("The range should not be empty.")
        if start > end:
            raise invalid_argument("Invalid range: the end index must not be less than the start index.")
        _check_index(segment, start)
        _check_index(segment, end - 1)
        if start == 0 and segment.place == "body" and not takes_first_section:
            raise invalid_argument("Cannot operate on the first section break in the document.")
        return Span(tab, segment, start, end)


Handler = Callable[[Editing, Json], Json | None]


def _check_index(segment: Segment, index: int) -> None:
    if index < 0:
        raise invalid_argument("Index must be greater than or equal to 0.")
    if index >= len(segment):
        raise invalid_argument(
            f"Index {index} must be less than the end index of the referenced segment, {len(segment)}."
        )


def splits_pair(segment: Segment, index: int) -> bool:
    return "\udc00" <= segment.text[index : index + 1] <= "\udfff"


def _splits_cluster(segment: Segment, index: int) -> bool:
    if splits_pair(segment, index):
        return True
    following = from_units(segment.text[index : index + 2])[0]
    if segment.starts_paragraph(index) or following.isascii():
        return False
    return (
        segment.text[index - 1] == "\u200d" or bool(_JOINS.match(following)) or unicodedata.category(following) == "Mn"
    )
