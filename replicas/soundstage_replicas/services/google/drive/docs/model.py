"""A document while a request works on it.

Content is a string with one character for each of Google's indexes, and a Mark beside each. So a character outside the
basic plane is two surrogates, and structure is control characters, which no user's text can hold.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from string import ascii_lowercase, digits
from typing import Self

from soundstage_replicas.plugin import Ids, Json
from soundstage_replicas.services.google.common.errors import invalid_argument

MAX_CHARACTERS = 1_020_000
MAX_PARAGRAPHS = 20_000
MAX_TABS, MAX_TAB_DEPTH = 100, 3
MAX_TABLE_CELLS, MAX_TABLE_COLUMNS, MAX_TABLE_DEPTH = 10_000, 100, 10
MAX_LIST_LEVEL = 8

SECTION, TABLE, ROW, CELL, TABLE_END, OBJECT = "\x01\x02\x03\x04\x05\x06"
STRUCTURE = SECTION + TABLE + ROW + CELL + TABLE_END
LINE_BREAK = "\v"
FIRST_TAB = "t.0"

_DROPPED = re.compile("[\x00-\x08\x0c-\x1f\ud800-\uf8ff]")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


@dataclass(frozen=True, eq=False, slots=True)
class Mark:
    """What is known of one index. Marks are shared, so nothing in one is ever changed.

    Attributes:
        style: Its TextStyle.
        props: For a newline, its paragraph's style and `bullet`. For structure, the style of that section, table, row
            or cell. For an object, its `kind` and what else that kind has.
        ranges: The ids of the named ranges that it is in.
        id: That of the stored paragraph, table or section that it came from.
    """

    style: Json = field(default_factory=dict)
    props: Json = field(default_factory=dict)
    ranges: tuple[str, ...] = ()
    id: str = ""


PLAIN = Mark()


@dataclass
class Content:
    text: str = ""
    marks: list[Mark] = field(default_factory=list)
    drift: int = field(default=0, init=False)  # no index has moved further than this

    @classmethod
    def of(cls, text: str, mark: Mark = PLAIN) -> Self:
        return cls(text, [mark] * len(text))

    @classmethod
    def joined(cls, parts: Iterable["Content"]) -> Self:
        texts, marks = [], []
        for part in parts:
            texts.append(part.text)
            marks += part.marks
        return cls("".join(texts), marks)

    def __len__(self) -> int:
        return len(self.text)

    def cut(self, start: int, end: int) -> "Content":
        return Content(self.text[start:end], self.marks[start:end])

    def splice(self, start: int, end: int, new: "Content") -> None:
        self.text = "".join((self.text[:start], new.text, self.text[end:]))
        self.marks[start:end] = new.marks
        self.drift += max(len(new), end - start)

    def spans(self, start: int, end: int) -> Iterator[tuple[int, int, Mark]]:
        """Each stretch that shares a mark."""
        for mark, same in groupby(self.marks[start:end]):
            yield start, (start := start + len(list(same))), mark

    def remark(self, start: int, end: int, change: Callable[[Mark], Mark]) -> None:
        for low, high, mark in self.spans(start, end):
            self.marks[low:high] = [change(mark)] * (high - low)

    def range_pieces(self, start: int, end: int) -> dict[str, list[tuple[int, int]]]:
        """By the id of each named range there, the start and the end of its pieces."""
        found: dict[str, list[tuple[int, int]]] = {}
        for low, high, mark in self.spans(start, end):
            for id in mark.ranges:
                pieces = found.setdefault(id, [])
                pieces.append((pieces.pop()[0] if pieces and pieces[-1][1] == low else low, high))
        return found

    def starts_paragraph(self, index: int) -> bool:
        return index == 0 or self.text[index - 1] in f"\n{STRUCTURE}"

    def newline_after(self, index: int) -> int:
        return self.text.index("\n", index)

    def paragraphs(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """The first index and the newline of each paragraph that overlaps the range."""
        first = self.text.rfind("\n", 0, start) + 1
        while first < end:
            while self.text[first] in STRUCTURE:
                first += 1
            newline = self.newline_after(first)
            if first < end:
                yield first, newline
            first = newline + 1

    def table_depth(self, index: int) -> int:
        return self.text.count(TABLE, 0, index) - self.text.count(TABLE_END, 0, index)


@dataclass
class Segment(Content):
    place: str = "body"  # or header, footer or footnote


def blank_body() -> Segment:
    return Segment(f"{SECTION}\n", [PLAIN, PLAIN])


@dataclass
class Tab:
    """The body is the segment without an id. `ranges` has the name of each named range, by its id."""

    id: str = FIRST_TAB
    title: str = "Tab 1"
    parent_id: str | None = None
    icon: str | None = None
    page_style: Json = field(default_factory=dict)
    named_styles: Json = field(default_factory=dict)
    segment_ids: Json = field(default_factory=dict)
    segments: dict[str, Segment] = field(default_factory=lambda: {"": blank_body()})
    ranges: dict[str, str] = field(default_factory=dict)
    is_moved: bool = False  # by this request, and not just by the moves of others

    @property
    def body(self) -> Segment:
        return self.segments[""]


@dataclass
class Document:
    """Of the `tabs`, those with the same parent are in their order."""

    tabs: list[Tab] = field(default_factory=lambda: [Tab()])

    def children(self, parent_id: str | None) -> list[Tab]:
        return [it for it in self.tabs if it.parent_id == parent_id]

    def walk(self, parent_id: str | None = None, depth: int = 0) -> Iterator[tuple[Tab, int]]:
        """The tabs below one as a reader meets them, each with its depth."""
        for tab in self.children(parent_id):
            yield tab, depth
            yield from self.walk(tab.id, depth + 1)

    def segments(self) -> list[Segment]:
        return [it for tab in self.tabs for it in tab.segments.values()]

    def check_size(self) -> None:
        segments = self.segments()
        check_size(sum(map(len, segments)), sum(it.text.count("\n") for it in segments))


def check_size(characters: int, paragraphs: int = 0) -> None:
    if characters > MAX_CHARACTERS:
        raise invalid_argument(f"A document can hold at most {MAX_CHARACTERS:,} characters.")
    if paragraphs > MAX_PARAGRAPHS:
        raise invalid_argument(f"A document can hold at most {MAX_PARAGRAPHS:,} paragraphs.")


def check_table(rows: int, columns: int, depth: int = 1) -> None:
    if columns > MAX_TABLE_COLUMNS or rows * columns > MAX_TABLE_CELLS:
        raise invalid_argument(f"A table can have at most {MAX_TABLE_COLUMNS} columns and {MAX_TABLE_CELLS:,} cells.")
    if depth > MAX_TABLE_DEPTH:
        raise invalid_argument(f"Tables can be nested at most {MAX_TABLE_DEPTH} deep.")


def to_units(text: str) -> str:
    """A user's text as content holds it, without the characters that Google drops."""
    return _ASTRAL.sub(_surrogates, _DROPPED.sub("", text))


def from_units(units: str) -> str:
    return units if units.isascii() else units.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def _surrogates(found: re.Match[str]) -> str:
    high, low = divmod(ord(found[0]) - 0x10000, 0x400)
    return chr(0xD800 + high) + chr(0xDC00 + low)


def new_id(ids: Ids, prefix: str = "") -> str:
    return prefix + ids.text(ascii_lowercase + digits, 12)
