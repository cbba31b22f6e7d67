"""What several formats work out in the same way."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.drive.docs.blocks import Block, Paragraph, Run, blocks_of, objects_in
from soundstage_replicas.services.google.drive.docs.model import MAX_LIST_LEVEL, Document, Mark, Tab


class Part(NamedTuple):
    """One tab. Where there are several, its body starts with its title."""

    header: list[Block]
    body: list[Block]
    footer: list[Block]
    footnotes: dict[str, tuple[int, list[Block]]]  # by id, each with its number in the whole document


def parts_of(document: Document) -> Iterator[Part]:
    count = 0
    for tab, _ in document.walk():
        title = Paragraph(0, 0, [Run(0, 0, tab.title, Mark())], Mark(props={"namedStyleType": "TITLE"}))
        body: list[Block] = [*[title] * (len(document.tabs) > 1), *blocks_of(tab.body)[1:]]
        ids = [it["id"] for _, it in objects_in(tab.body, "footnote")]
        footnotes = {it: (number, blocks_of(tab.segments[it])) for number, it in enumerate(ids, count + 1)}
        count += len(ids)
        yield Part(_margin(tab, "defaultHeaderId"), body, _margin(tab, "defaultFooterId"), footnotes)


def _margin(tab: Tab, key: str) -> list[Block]:
    return blocks_of(tab.segments[tab.segment_ids[key]]) if key in tab.segment_ids else []


class Numbering:
    """Counts the items of each list as they come."""

    def __init__(self) -> None:
        self._counts: dict[str, list[int]] = defaultdict(lambda: [0] * (MAX_LIST_LEVEL + 1))

    def next(self, bullet: Json) -> int:
        counts, level = self._counts[bullet["listId"]], bullet["level"]
        counts[level:] = [counts[level] + 1] + [0] * (MAX_LIST_LEVEL - level)
        return counts[level]


def heading_level(paragraph: Paragraph) -> int:
    """0 for what is no heading."""
    return int(paragraph.style[-1]) if paragraph.style.startswith("HEADING") else 0


def hex_color(color: Json | None) -> str | None:
    rgb = (color or {}).get("color", {}).get("rgbColor")
    return None if rgb is None else bytes(round(rgb.get(it, 0) * 255) for it in ("red", "green", "blue")).hex()


def safe_url(url: str | None) -> str | None:
    """None for one that would run code in whatever shows the export."""
    scheme = re.match(r"([^/?#:]*):", url or "")
    return url if url and (not scheme or scheme[1].lower() in ("http", "https", "mailto", "tel", "ftp")) else None


def link_of(run: Run) -> str | None:
    return safe_url(run.mark.style.get("link", {}).get("url"))
