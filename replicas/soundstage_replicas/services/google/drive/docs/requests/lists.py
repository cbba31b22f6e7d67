"""Bullets and numbers."""

from dataclasses import replace

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.common.cpu_limit import check_time_left
from soundstage_replicas.services.google.common.errors import invalid_argument
from soundstage_replicas.services.google.drive.docs.defaults import list_indents
from soundstage_replicas.services.google.drive.docs.model import MAX_LIST_LEVEL, Content, new_id
from soundstage_replicas.services.google.drive.docs.requests.editing import Editing, Handler


def create_paragraph_bullets(editing: Editing, request: Json) -> None:
    _, segment, start, end = editing.span(request)
    preset = request.get("bulletPreset", "UNSPECIFIED")
    if preset.endswith("UNSPECIFIED"):
        raise invalid_argument("A bullet preset must be specified.")
    paragraphs = list(segment.paragraphs(start, end))
    above = segment.marks[paragraphs[0][0] - 1].props.get("bullet") if paragraphs and paragraphs[0][0] else None
    list_id = above["listId"] if above and above["preset"] == preset else new_id(editing.ids, "kix.")
    for first, newline in reversed(paragraphs):
        check_time_left()
        mark, text = segment.marks[newline], segment.text[first:newline]
        tabs = len(text) - len(text.lstrip("\t"))
        level = min(tabs or mark.props.get("bullet", {}).get("level", 0), MAX_LIST_LEVEL)
        props = {name: it for name, it in mark.props.items() if name not in list_indents(0)}
        props["bullet"] = {"listId": list_id, "level": level, "preset": preset}
        segment.marks[newline] = replace(mark, props=props)
        if tabs:
            segment.splice(first, first + tabs, Content())


def delete_paragraph_bullets(editing: Editing, request: Json) -> None:
    _, segment, start, end = editing.span(request)
    for _, newline in segment.paragraphs(start, end):
        props = dict(segment.marks[newline].props)
        if bullet := props.pop("bullet", None):
            indents = dict.fromkeys(list_indents(0), list_indents(bullet["level"])["indentStart"])
            segment.marks[newline] = replace(segment.marks[newline], props=indents | props)


HANDLERS: dict[str, Handler] = {
    "createParagraphBullets": create_paragraph_bullets,
    "deleteParagraphBullets": delete_paragraph_bullets,
}
