"""What is not text: breaks, footnotes, images and people."""

import re
from dataclasses import replace

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.common.errors import invalid_argument
from soundstage_replicas.services.google.drive.docs.blocks import objects_in
from soundstage_replicas.services.google.drive.docs.defaults import IMAGE_POINTS, points
from soundstage_replicas.services.google.drive.docs.model import OBJECT, SECTION, Content, Mark, Segment, new_id
from soundstage_replicas.services.google.drive.docs.requests.editing import Editing, Handler, Point
from soundstage_replicas.services.google.drive.docs.requests.text import insert, mark_at

MAX_URI_BYTES = 2048


def _put(point: Point, **props: object) -> None:
    mark = replace(mark_at(point.segment, point.at), props=props)
    point.segment.splice(point.at, point.at, Content.of(OBJECT, mark))


def _in_body(editing: Editing, request: Json, what: str, *, may_be_in_table: bool = False) -> Point:
    point = editing.insertion_point(request)
    if point.segment.place != "body":
        raise invalid_argument(f"{what} cannot be inserted inside a {point.segment.place}.")
    if not may_be_in_table and point.segment.table_depth(point.at):
        raise invalid_argument(f"{what} cannot be inserted inside a table.")
    return point


def insert_page_break(editing: Editing, request: Json) -> None:
    point = _in_body(editing, request, "Page breaks")
    insert(point.segment, point.at, "\n")
    _put(point, kind="page_break")


def insert_section_break(editing: Editing, request: Json) -> None:
    _, segment, index = _in_body(editing, request, "Section breaks")
    if request.get("sectionType") not in ("CONTINUOUS", "NEXT_PAGE"):
        raise invalid_argument("The section type must be specified.")
    insert(segment, index, "\n")
    mark = Mark(props={"sectionType": request["sectionType"]}, ranges=segment.marks[index].ranges)
    segment.splice(index + 1, index + 1, Content.of(SECTION, mark))


def create_footnote(editing: Editing, request: Json) -> Json:
    point = _in_body(editing, request, "Footnote references", may_be_in_table=True)
    _put(point, kind="footnote", id=(footnote_id := new_id(editing.ids, "kix.")))
    point.tab.segments[footnote_id] = Segment(" \n", [Mark({"fontSize": points(10)})] * 2, "footnote")
    return {"footnoteId": footnote_id}


def insert_inline_image(editing: Editing, request: Json) -> Json:
    """The image is never fetched, so it counts as a square."""
    point = editing.insertion_point(request)
    if point.segment.place == "footnote":
        raise invalid_argument("Inline images cannot be inserted inside a footnote.")
    width, height = (request.get("objectSize", {}).get(it, {}).get("magnitude", 0) for it in ("width", "height"))
    if min(width, height) < 0:
        raise invalid_argument("The size of an image must not be negative.")
    size = {"width": width or height or IMAGE_POINTS, "height": height or width or IMAGE_POINTS}
    _put(point, kind="image", id=(image_id := new_id(editing.ids, "kix.")), uri=_uri(request), **size)
    return {"objectId": image_id}


def replace_image(editing: Editing, request: Json) -> None:
    image_id = request.get("imageObjectId", "")
    for segment in editing.tab(request.get("tabId")).segments.values():
        for index, props in (it for it in objects_in(segment, "image") if it[1]["id"] == image_id):
            segment.marks[index] = replace(segment.marks[index], props=props | {"uri": _uri(request)})
            return
    raise invalid_argument(f"The image with ID {image_id[:100]} was not found.")


def _uri(request: Json) -> str:
    uri: str = request.get("uri", "")
    if len(uri.encode()) > MAX_URI_BYTES:
        raise invalid_argument("The URL must be at most 2 kB in length.")
    if not re.match(r"(?i)https?://[^/\s]", uri):
        raise invalid_argument(
            "There was a problem retrieving the image. The provided image should be publicly accessible, within size "
            "limit, and in supported formats."
        )
    return uri


def insert_person(editing: Editing, request: Json) -> None:
    point, email = editing.insertion_point(request), request.get("personProperties", {}).get("email", "")
    if not re.fullmatch(r"[!-?A-~]{1,64}@[!-?A-~]{1,255}", email):
        raise invalid_argument("The person's email address is invalid.")
    _put(point, kind="person", id=new_id(editing.ids, "kix."), email=email)


HANDLERS: dict[str, Handler] = {
    "insertPageBreak": insert_page_break,
    "insertSectionBreak": insert_section_break,
    "createFootnote": create_footnote,
    "insertInlineImage": insert_inline_image,
    "replaceImage": replace_image,
    "insertPerson": insert_person,
}
