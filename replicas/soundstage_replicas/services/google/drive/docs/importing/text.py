"""Plain text: a paragraph for each line."""

from soundstage_replicas.plugin import Ids
from soundstage_replicas.services.google.drive.docs.model import SECTION, Content, Segment, Tab, check_size, to_units


def read(text: str, ids: Ids) -> Tab:
    check_size(len(text), text.count("\n"))
    body = Content.of(SECTION + to_units(text).removesuffix("\n") + "\n")
    return Tab(segments={"": Segment(body.text, body.marks)})
