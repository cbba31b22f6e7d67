"""HTML. All of a user's text is escaped, and no link can run code."""

import re
from collections.abc import Iterator
from html import escape

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.drive.docs.blocks import Block, Paragraph, Run, Table, by_style, covered_cells
from soundstage_replicas.services.google.drive.docs.defaults import list_type
from soundstage_replicas.services.google.drive.docs.exporting.common import (
    Numbering,
    Part,
    heading_level,
    hex_color,
    link_of,
    parts_of,
    safe_url,
)
from soundstage_replicas.services.google.drive.docs.model import LINE_BREAK, Document

_ALIGNMENTS = {"CENTER": "center", "END": "right", "JUSTIFIED": "justify"}
_MAX_IMAGE_POINTS = 7500
_OFFSETS = {"SUPERSCRIPT": "sup", "SUBSCRIPT": "sub"}


def write(document: Document, title: str) -> bytes:
    head = f'<meta content="text/html; charset=UTF-8" http-equiv="content-type"><title>{escape(title)}</title>'
    body = "".join(_Writer(it).whole() for it in parts_of(document))
    return f'<html><head>{head}</head><body style="white-space:pre-wrap">{body}</body></html>'.encode()


def _opening(tag: str, **attributes: object) -> str:
    given = (f' {name.rstrip("_")}="{escape(str(it))}"' for name, it in attributes.items() if it)
    return f"<{tag}{''.join(given)}>"


def _element(tag: str, inner: str, **attributes: object) -> str:
    return f"{_opening(tag, **attributes)}{inner}</{tag}>"


def _css(declarations: Json) -> str:
    return ";".join(f"{name}:{it}" for name, it in declarations.items() if it)


def _color(color: Json | None) -> str | None:
    return (found := hex_color(color)) and f"#{found}"


class _Writer:
    def __init__(self, part: Part) -> None:
        self._part, self._numbering = part, Numbering()

    def whole(self) -> str:
        part = self._part
        notes = (
            _element("div", f"[{number}]{self._blocks(blocks)}", id=f"ftnt{number}")
            for number, blocks in part.footnotes.values()
        )
        return "".join((*map(self._blocks, (part.header, part.body, part.footer)), *notes))

    def _blocks(self, blocks: list[Block]) -> str:
        return "".join(self._pieces(blocks))

    def _pieces(self, blocks: list[Block]) -> Iterator[str]:
        lists: list[tuple[int, str, str]] = []  # those that are open: level, id and tag
        for block in [*blocks, None]:
            bullet = block.bullet if isinstance(block, Paragraph) else None
            own = (bullet["level"], bullet["listId"]) if bullet else (-1, "")
            while lists and lists[-1][0] >= own[0] and lists[-1][:2] != own:
                yield f"</li></{lists.pop()[2]}>"
            if bullet:
                number, tag = self._numbering.next(bullet), "ol" if list_type(bullet["preset"]) == "number" else "ul"
                if lists and lists[-1][:2] == own:
                    yield "</li><li>"
                else:
                    lists.append((own[0], own[1], tag))
                    yield _opening(tag, start=tag == "ol" and number) + "<li>"
            if isinstance(block, Paragraph):
                yield self._paragraph(block)
            elif isinstance(block, Table):
                yield self._table(block)

    def _paragraph(self, paragraph: Paragraph) -> str:
        if [it.kind for it in paragraph.runs] == ["rule"]:
            return "<hr>"
        inner, level = "".join(map(self._run, by_style(paragraph.runs))), heading_level(paragraph)
        style = _css({"text-align": _ALIGNMENTS.get(paragraph.mark.props.get("alignment", ""))})
        if level:
            return _element(f"h{level}", inner, id=f"h.{paragraph.mark.id}", style=style)
        kind = paragraph.style.lower() if paragraph.style.endswith("TITLE") else None
        return inner if paragraph.bullet and not (kind or style) else _element("p", inner, class_=kind, style=style)

    def _table(self, table: Table) -> str:
        covered = covered_cells(table)
        rows = (
            "".join(
                _element(
                    "td",
                    self._blocks(it.blocks),
                    rowspan=it.mark.props.get("rowSpan"),
                    colspan=it.mark.props.get("columnSpan"),
                    style=_css({"background-color": _color(it.mark.props.get("backgroundColor"))}),
                )
                for left, it in enumerate(row.cells)
                if (top, left) not in covered
            )
            for top, row in enumerate(table.rows)
        )
        return _element("table", "".join(_element("tr", it) for it in rows), border=1, style="border-collapse:collapse")

    def _run(self, run: Run) -> str:
        props, style = run.mark.props, run.mark.style
        if run.kind == "footnote":
            number = self._part.footnotes[props["id"]][0]
            return _element("sup", _element("a", f"[{number}]", href=f"#ftnt{number}"))
        if run.kind == "page_break":
            return _element("span", "", style="display:block;page-break-after:always")
        inner = escape(run.text, quote=False).replace(LINE_BREAK, "<br>")
        if run.kind == "image":
            size = {it: round(min(props[it], _MAX_IMAGE_POINTS) / 0.75) for it in ("width", "height")}
            inner = _opening("img", src=safe_url(props["uri"]), alt=props.get("description"), **size)
        if tag := _OFFSETS.get(style.get("baselineOffset", "")):
            inner = _element(tag, inner)
        inner = _element("a", inner, href=link) if (link := link_of(run)) else inner
        return _element("span", inner, style=_text_css(style))


def _text_css(style: Json) -> str:
    font = re.sub(r"[^\w -]", "", style.get("weightedFontFamily", {}).get("fontFamily", ""))
    lines = {"underline": "underline", "strikethrough": "line-through"}
    size = style.get("fontSize", {}).get("magnitude")
    return _css(
        {
            "font-weight": style.get("bold") and 700,
            "font-style": style.get("italic") and "italic",
            "font-variant": style.get("smallCaps") and "small-caps",
            "text-decoration": " ".join(it for name, it in lines.items() if style.get(name)),
            "font-size": size and f"{size}pt",
            "font-family": font and f'"{font}"',
            "color": _color(style.get("foregroundColor")),
            "background-color": _color(style.get("backgroundColor")),
        }
    )
