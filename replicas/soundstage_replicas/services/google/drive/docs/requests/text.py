"""Inserting, deleting and replacing text."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import accumulate

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.common.cpu_limit import check_time_left
from soundstage_replicas.services.google.common.errors import invalid_argument
from soundstage_replicas.services.google.common.patterns import compiled
from soundstage_replicas.services.google.drive.docs.defaults import LINK_STYLE
from soundstage_replicas.services.google.drive.docs.model import (
    OBJECT,
    SECTION,
    STRUCTURE,
    TABLE,
    TABLE_END,
    Content,
    Mark,
    Segment,
    check_size,
    from_units,
    to_units,
)
from soundstage_replicas.services.google.drive.docs.requests.editing import Editing, Handler, splits_pair

_STRUCTURE = re.compile(f"[{STRUCTURE}]")
_STRETCH = re.compile(f"[^\n{STRUCTURE}{OBJECT}]+")

Matches = Iterator[tuple[int, int]]


def insert_text(editing: Editing, request: Json) -> None:
    if not request.get("text"):
        raise invalid_argument("Insert text requests must specify text to insert.")
    _, segment, index = editing.insertion_point(request)
    insert(segment, index, request["text"])


def insert(segment: Segment, index: int, text: str) -> None:
    check_size(len(text))
    segment.splice(index, index, typed(segment, index, to_units(text), mark_at(segment, index)))


def mark_at(segment: Segment, index: int) -> Mark:
    """That of what is typed there. It takes the style before it, but extends no link or named range."""
    after = segment.marks[index]
    before = segment.marks[index - 1] if index else Mark()
    is_first = segment.starts_paragraph(index)
    style = after.style if is_first else before.style
    if "link" in style and (is_first or after.style.get("link") != style["link"]):
        style = without_link(style)
    ranges = tuple(it for it in before.ranges if it in after.ranges)
    return Mark(style, ranges=ranges)


def without_link(style: Json) -> Json:
    if "link" not in style:
        return style
    return {name: it for name, it in style.items() if name != "link" and LINK_STYLE.get(name) != it}


def typed(segment: Segment, index: int, units: str, mark: Mark) -> Content:
    """Each new paragraph is like the one at the index."""
    content = Content.of(units, mark)
    if "\n" in units:
        own = segment.marks[segment.newline_after(index)]
        newline = Mark(without_link(mark.style), own.props, mark.ranges, own.id)
        for found in re.finditer("\n", units):
            content.marks[found.start()] = newline
    return content


def delete_content_range(editing: Editing, request: Json) -> None:
    _, segment, start, end = editing.span(request)
    check_deletion(segment, start, end)
    delete(segment, start, end)


def check_deletion(segment: Segment, start: int, end: int) -> None:
    if end == len(segment):
        raise invalid_argument("The range cannot include the newline character at the end of the segment.")
    found = _STRUCTURE.findall(segment.text, start, end)
    depths = list(accumulate(((it == TABLE) - (it == TABLE_END) for it in found), initial=0))
    cuts_table = depths[-1] or any(
        depth < 1 and it not in (TABLE, SECTION) for depth, it in zip(depths, found, strict=False)
    )
    if cuts_table or segment.text[end] in STRUCTURE or splits_pair(segment, start) or splits_pair(segment, end):
        raise invalid_argument("Invalid deletion range. Cannot delete the requested range.")


def delete(segment: Segment, start: int, end: int) -> None:
    """Where two paragraphs join, the first keeps its style if any of it is left."""
    first = segment.text.find("\n", start, end)
    if first >= 0 and not segment.starts_paragraph(start):
        last, kept = segment.newline_after(end), segment.marks[first]
        segment.marks[last] = replace(segment.marks[last], props=kept.props, id=kept.id)
    segment.splice(start, end, Content())


def replace_range(segment: Segment, start: int, end: int, units: str) -> None:
    new = _replacement(segment, start, units)
    if segment.text[start] in STRUCTURE:
        segment.splice(start, end, new)
    else:
        segment.splice(start, start, new)
        delete(segment, start + len(new), end + len(new))


def _replacement(segment: Segment, start: int, units: str) -> Content:
    """It is in the style, and the named ranges, of the first character that it replaces."""
    first = segment.marks[start]
    return typed(segment, start, units, Mark(first.style, ranges=first.ranges) if first.props or first.id else first)


def replace_all_text(editing: Editing, request: Json) -> Json:
    find, units = _finder(request.get("containsText", {})), to_units(request.get("replaceText", ""))
    count = 0
    for segment in (it for tab in editing.tabs(request) for it in tab.segments.values()):
        # The newline that ends a segment or a cell, or that comes before a table, stays.
        trimmed = ((start, end - (segment.text[end : end + 1] in STRUCTURE)) for start, end in find(segment.text))
        matches = [(start, end) for start, end in trimmed if start < end]
        growth = sum(len(units) - (end - start) for start, end in matches)
        check_size(sum(map(len, editing.document.segments())) + growth if matches else 0)
        _replace_matches(segment, matches, units)
        count += len(matches)
    return {"occurrencesChanged": count} if count else {}


def _replace_matches(segment: Segment, matches: list[tuple[int, int]], units: str) -> None:
    if len(matches) < 2 or any("\n" in segment.text[start:end] for start, end in matches):
        for start, end in reversed(matches):
            check_time_left()
            replace_range(segment, start, end, units)
        return
    # No paragraphs are joined, so all can be done in one pass.
    parts, done = [], matches[0][0]
    for start, end in matches:
        check_time_left()
        parts += [segment.cut(done, start), _replacement(segment, start, units)]
        done = end
    segment.splice(matches[0][0], done, Content.joined(parts))


def _finder(criteria: Json) -> Callable[[str], Matches]:
    if not (text := criteria.get("text")):
        raise invalid_argument("The search text must not be empty.")
    if criteria.get("searchByRegex"):
        return _regex_finder(text, criteria.get("matchCase", False))
    return partial(_occurrences, to_units(text), criteria.get("matchCase", False))


def _occurrences(wanted: str, match_case: bool, text: str) -> Matches:
    if not match_case and wanted.isascii() and "?" not in wanted:  # which is much quicker to fold
        wanted, text = wanted.lower(), text.encode("ascii", "replace").lower().decode()
    elif not match_case:
        wanted, text = _folded(wanted), _folded(text)
    end = 0
    while wanted and (start := text.find(wanted, end)) >= 0:
        yield start, (end := start + len(wanted))


def _folded(text: str) -> str:
    """In small letters, and just as long."""
    return text.replace("İ", "i").lower().replace("ς", "σ")  # noqa: RUF001


def _regex_finder(pattern: str, match_case: bool) -> Callable[[str], Matches]:
    """RE2 is what Google's editors use, and no pattern can make it backtrack. A match lies within one paragraph."""
    regex = compiled(pattern, ignore_case=not match_case)

    def find(units: str) -> Matches:
        for stretch in _STRETCH.finditer(units):
            text, seen, end = from_units(stretch[0]), 0, stretch.start()
            check_time_left()
            for found in regex.finditer(text):
                check_time_left()
                start = end + len(to_units(text[seen : found.start()]))
                end, seen = start + len(to_units(found.group())), found.end()
                yield start, end

    return find


HANDLERS: dict[str, Handler] = {
    "insertText": insert_text,
    "deleteContentRange": delete_content_range,
    "replaceAllText": replace_all_text,
}
