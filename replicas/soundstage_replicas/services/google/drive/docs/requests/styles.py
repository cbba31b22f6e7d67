"""The styles of text, paragraphs and pages."""

from collections.abc import Collection
from dataclasses import replace
from functools import cache
from typing import Any

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.common.errors import invalid_argument
from soundstage_replicas.services.google.common.field_masks import FieldPath
from soundstage_replicas.services.google.common.messages import updated
from soundstage_replicas.services.google.drive.docs import defaults
from soundstage_replicas.services.google.drive.docs.model import Mark, Segment, Tab
from soundstage_replicas.services.google.drive.docs.requests.editing import TYPES, Editing, Handler
from soundstage_replicas.services.google.drive.docs.requests.segments import sections

MAX_STRING_CHARACTERS = 2048  # of a link or the name of a font, which each run repeats

_COLORS = "red", "green", "blue"
_SEGMENT_IDS = [it for it in TYPES.fields["SectionStyle"] if it.endswith("Id")]


def read_update(request: Json, kind: str, read_only: Collection[str] = ()) -> tuple[Json, list[FieldPath]]:
    """The request's value of that kind as Google gives it back, and the paths of it that are to be set."""
    paths = TYPES.mask(kind, request.get("fields"))
    for name in (it[0] for it in paths if it[0] in read_only and "*" not in request["fields"]):
        raise invalid_argument(f"Unallowed field: {name}")
    # A length is set as a whole.
    paths = [it[:-1] if it[-1] in ("magnitude", "unit") else it for it in paths if it[0] not in read_only]
    return _checked(updated({}, request.get(kind[0].lower() + kind[1:], {}), paths)), paths


def _checked(value: Any, name: str = "") -> Any:
    if isinstance(value, list):
        return [_checked(it) for it in value]
    if isinstance(value, str) and len(value) > MAX_STRING_CHARACTERS:
        raise invalid_argument(f"The {name} can have at most {MAX_STRING_CHARACTERS:,} characters.")
    if name in _COLORS and not 0 <= value <= 1:
        raise invalid_argument(f"The {name} component of a color must be between 0.0 and 1.0.")
    if not isinstance(value, dict):
        return value
    if value.get("magnitude") and value.get("unit") != "PT":
        raise invalid_argument("Unsupported dimension unit: UNIT_UNSPECIFIED")
    return {
        key: _checked(it, key)
        for key, it in value.items()
        if (it or key not in (*_COLORS, "magnitude")) and not (key != "url" and str(it).endswith("_UNSPECIFIED"))
    }


def without_defaults(style: Json, inherited: Json) -> Json:
    return {name: it for name, it in style.items() if inherited.get(name, False) != it}


def update_text_style(editing: Editing, request: Json) -> None:
    new, paths = read_update(request, "TextStyle")
    tab, segment, start, end = editing.span(request).whole_characters()
    named = {it[0] for it in paths}
    _check_text_style(new)
    if "link" in new:
        new["link"] = _link(new["link"], tab)
    # A new link brings its colour and its underline, and they go when it does.
    looks = [(it,) for it in defaults.LINK_STYLE if it not in named and "link" in named]
    whole = [(it,) for it in ("link", "weightedFontFamily") if it in named]
    paths = [it for it in paths if it[:1] not in whole] + whole

    @cache
    def restyled(mark: Mark, named_style: str, is_newline: bool) -> Mark:
        if is_newline:
            style = updated(mark.style, new, [it for it in paths if it != ("link",)])
        elif "link" in new:
            style = updated(mark.style, defaults.LINK_STYLE | new, paths + looks)
        else:
            style = updated(mark.style, new, paths + looks * ("link" in mark.style))
        return replace(mark, style=without_defaults(style, defaults.inherited_text_style(tab, named_style)))

    if "link" in new:
        _redirect_links(segment, start, end, new["link"])
    for first, newline in segment.paragraphs(start, end):
        named_style = segment.marks[newline].props.get("namedStyleType", "NORMAL_TEXT")
        for low, high, mark in segment.spans(max(first, start), min(newline, end)):
            segment.marks[low:high] = [restyled(mark, named_style, False)] * (high - low)
        if newline < end or (newline == end and start <= first):  # a whole paragraph takes its newline along
            segment.marks[newline] = restyled(segment.marks[newline], named_style, True)


def _check_text_style(style: Json) -> None:
    if (font := style.get("weightedFontFamily")) is not None:
        if not font.get("fontFamily"):
            raise invalid_argument("The font family must be set to a non-empty value.")
        font["weight"] = font.get("weight") or 400
        if font["weight"] not in range(100, 901, 100):
            raise invalid_argument("The font weight must be a multiple of 100 between 100 and 900, inclusive.")
    if "fontSize" in style and style["fontSize"].get("magnitude", 0) <= 0:
        raise invalid_argument("The font size must be greater than 0.")


def _link(link: Json, tab: Tab) -> Json:
    given = {name: it for name, it in link.items() if it}
    if len(given) != 1:
        raise invalid_argument(
            "Links must include at most one type." if given else "Links must include at least one type."
        )
    for kind in "heading", "bookmark":
        if target := given.get(kind) or (f"{kind}Id" in given and {"id": given[f"{kind}Id"]}):
            return {kind: {"tabId": tab.id, **target}}
    return given


def _redirect_links(segment: Segment, start: int, end: int, link: Json) -> None:
    """All of a link that the range overlaps leads to the new place."""
    for index, step in (start, -1), (end - 1, 1):
        old = segment.marks[index].style.get("link")
        stop = index
        while old and 0 <= stop < len(segment) and segment.marks[stop].style.get("link") == old:
            stop += step
        low, high = (stop + 1, index) if step < 0 else (index + 1, stop)
        segment.remark(low, max(low, high), lambda it: replace(it, style=it.style | {"link": link}))


def update_paragraph_style(editing: Editing, request: Json) -> None:
    new, paths = read_update(request, "ParagraphStyle", ("headingId", "tabStops"))
    for border in (it for name, it in new.items() if name.startswith("border") and it):
        if not all("unit" in border.get(it, {}) for it in ("width", "padding")):
            raise invalid_argument("Unsupported dimension unit: UNIT_UNSPECIFIED")
    _, segment, start, end = editing.span(request)
    for first, newline in segment.paragraphs(start, end):
        if new.get("pageBreakBefore") and (segment.place != "body" or segment.table_depth(first)):
            raise invalid_argument("Cannot update page-break-before in a table, header, footer or footnote.")
        mark = segment.marks[newline]
        props = updated(mark.props, new, paths)
        if props.get("direction") == "LEFT_TO_RIGHT":
            del props["direction"]
        segment.marks[newline] = replace(mark, props=props)


def update_document_style(editing: Editing, request: Json) -> None:
    new, paths = read_update(request, "DocumentStyle", (*_SEGMENT_IDS, "useCustomHeaderFooterMargins"))
    tab = editing.tab(request.get("tabId"))
    if "background" in new and "color" not in new["background"].get("color", {}):
        raise invalid_argument("Documents cannot have a transparent background color.")
    style = updated(defaults.PAGE_STYLE | tab.page_style, new, paths)
    style["pageSize"] = defaults.PAGE_STYLE["pageSize"] | style.get("pageSize", {})
    tab.page_style = without_defaults(style, defaults.PAGE_STYLE)
    margins = [it[:1] for it in paths if it[0].removeprefix("margin") in defaults.SIDES]
    for index, mark in sections(tab):
        tab.body.marks[index] = replace(mark, props=updated(mark.props, {}, margins))


def update_section_style(editing: Editing, request: Json) -> None:
    new, paths = read_update(request, "SectionStyle", (*_SEGMENT_IDS, "sectionType"))
    tab, segment, start, end = editing.span(request, takes_first_section=True)
    if segment.place != "body":
        raise invalid_argument("Section styles can only be updated in the body.")
    for name in (it[0] for it in paths if it[0] not in new):
        raise invalid_argument(f"A concrete value is required for {name}.")
    if len(new.get("columnProperties", ())) > 3:
        raise invalid_argument("A section can have no more than 3 columns.")
    found = sections(tab)
    first = max(index for index, _ in found if index <= start)
    for index, mark in (it for it in found if first <= it[0] < end):
        segment.marks[index] = replace(mark, props=updated(mark.props, new, paths))


def update_named_style(editing: Editing, request: Json) -> None:
    new, paths = read_update(request, "NamedStyle")
    tab = editing.tab(request.get("tabId"))
    if not (name := new.pop("namedStyleType", None)):
        raise invalid_argument("The named style type must be specified.")
    _check_text_style(new.get("textStyle", {}))
    # Beside `textStyle.bold`, `textStyle` only says where that is.
    paths = [it for it in paths if it[1:] or not any(other[1:] and other[0] == it[0] for other in paths)]
    default = defaults.NAMED_STYLES[name]
    style = updated(tab.named_styles.get(name) or default, new, paths)
    tab.named_styles = tab.named_styles | {name: {part: it | style.get(part, {}) for part, it in default.items()}}


HANDLERS: dict[str, Handler] = {
    "updateTextStyle": update_text_style,
    "updateParagraphStyle": update_paragraph_style,
    "updateDocumentStyle": update_document_style,
    "updateSectionStyle": update_section_style,
    "updateNamedStyle": update_named_style,
}
