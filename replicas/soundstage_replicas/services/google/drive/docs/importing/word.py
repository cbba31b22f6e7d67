"""Word files: their paragraphs, styles, lists, links and tables, and their headers, footers and footnotes."""

import re
from collections.abc import Iterator
from io import BytesIO
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from soundstage_replicas.plugin import Ids, Json
from soundstage_replicas.services.google.common.cpu_limit import check_time_left
from soundstage_replicas.services.google.common.errors import GoogleError, invalid_argument
from soundstage_replicas.services.google.drive.docs import defaults
from soundstage_replicas.services.google.drive.docs.grid import GridCell
from soundstage_replicas.services.google.drive.docs.importing.builder import Builder, bullet, linked
from soundstage_replicas.services.google.drive.docs.model import LINE_BREAK, Segment, Tab, check_table, new_id
from soundstage_replicas.services.google.drive.docs.word_files import repacked

_SWITCHES = {"b": "bold", "i": "italic", "u": "underline", "strike": "strikethrough", "smallCaps": "smallCaps"}
_ALIGNMENTS = {"center": "CENTER", "right": "END", "end": "END", "both": "JUSTIFIED"}
_CHARACTERS = {qn("w:tab"): "\t", qn("w:br"): LINE_BREAK, qn("w:cr"): LINE_BREAK, qn("w:noBreakHyphen"): "-"}
_UNSEEN = {qn("w:del"), qn("w:moveFrom"), qn("w:pPr"), qn("w:sdtPr")}
_EMU_IN_POINT = 12_700

Element = Any


def read(data: bytes, ids: Ids) -> Tab:
    try:
        return _Reader(docx.Document(BytesIO(repacked(data))), ids).tab()
    except GoogleError:
        raise
    except Exception as error:  # a damaged file can fail in any way
        raise invalid_argument("The file is damaged, or is no Word file.") from error


def _value(element: Element, path: str) -> str | None:
    """The `w:val` at a path such as `pPr/jc`. It is empty if that element has none."""
    found = None if element is None else element.find("/".join(qn(f"w:{it}") for it in path.split("/")))
    return None if found is None else str(found.get(qn("w:val"), ""))


def _below(element: Element, *names: str) -> Iterator[Element]:
    """The nearest with those names, through whatever wraps them, such as tracked insertions."""
    tags = [qn(f"w:{it}") for it in names]
    for child in element:
        check_time_left()
        if child.tag in tags:
            yield child
        elif child.tag not in _UNSEEN:
            yield from _below(child, *names)


class _Reader:
    def __init__(self, document: Any, ids: Ids) -> None:
        self._document, self._builder, self._part = document, Builder(ids), document.part
        self._styles = {it.get(qn("w:styleId")): it for it in _below(document.styles.element, "style")}
        numbering, footnotes = self._related("numbering"), self._related("footnotes")
        abstract = {it.get(qn("w:abstractNumId")): it for it in _below(numbering, "abstractNum")}
        self._lists = {
            it.get(qn("w:numId")): abstract.get(_value(it, "abstractNumId")) for it in _below(numbering, "num")
        }
        self._footnotes = {it.get(qn("w:id")): it for it in _below(footnotes, "footnote")}
        self._list_ids: dict[tuple[str, str], str] = {}
        self._segments: dict[str, Segment] = {}

    def _related(self, kind: str) -> Element:
        parts = (it.target_part for it in self._part.rels.values() if it.reltype.endswith(f"/{kind}"))
        return next((parse_xml(it.blob) for it in parts), ())

    def tab(self) -> Tab:
        self._read_blocks(self._document.element.body, self._builder)
        tab, self._footnotes = self._builder.tab(), {}
        for section in self._document.sections[:1]:
            for place, margin in ("header", section.header), ("footer", section.footer):
                if not margin.is_linked_to_previous:
                    self._part = margin.part
                    tab.segment_ids[f"default{place.title()}Id"] = self._read_segment(margin.part.element, place)
        tab.segments |= self._segments
        return tab

    def _read_segment(self, element: Element, place: str) -> str:
        self._read_blocks(element, builder := self._builder.inner(is_cell=False))
        content, segment_id = builder.content(), new_id(builder.ids, "kix.")
        self._segments[segment_id] = Segment(content.text, content.marks, place)
        return segment_id

    def _read_blocks(self, parent: Element, builder: Builder) -> None:
        for element in _below(parent, "p", "tbl"):
            if element.tag == qn("w:tbl"):
                self._read_table(element, builder)
            else:
                self._read_runs(element, builder, {})
                builder.end_paragraph(self._paragraph_props(element))

    def _paragraph_props(self, paragraph: Element) -> Json:
        style, props = self._styles.get(_value(paragraph, "pPr/pStyle")), {}
        if (name := (_value(style, "name") or "").upper().replace(" ", "_")) in defaults.NAMED_STYLES:
            props["namedStyleType"] = name
        if alignment := _ALIGNMENTS.get(_value(paragraph, "pPr/jc") or ""):
            props["alignment"] = alignment
        number = _value(paragraph, "pPr/numPr/numId") or _value(style, "pPr/numPr/numId")
        if number is None or self._lists.get(number) is None:
            return props
        level = _value(paragraph, "pPr/numPr/ilvl") or "0"
        formats = (_value(it, "numFmt") for it in _below(self._lists[number], "lvl") if it.get(qn("w:ilvl")) == level)
        preset = defaults.BULLETS if next(formats, "bullet") == "bullet" else defaults.NUMBERS
        list_id = self._list_ids.setdefault((number, preset), new_id(self._builder.ids, "kix."))
        # Word's own styles nest by their names.
        by_name = re.fullmatch(r"LIST_(?:BULLET|NUMBER)_(\d)", name)
        return props | bullet(list_id, int(by_name[1]) - 1 if by_name else int(level), preset)

    def _read_runs(self, parent: Element, builder: Builder, outer: Json) -> None:
        for element in _below(parent, "r", "hyperlink"):
            if element.tag == qn("w:r"):
                self._read_run(element, builder, _text_style(element.find(qn("w:rPr"))) | outer)
            else:
                link = self._part.rels.get(element.get(qn("r:id")))
                self._read_runs(element, builder, linked(link.target_ref if link and link.is_external else None))

    def _read_run(self, run: Element, builder: Builder, style: Json) -> None:
        for it in run:
            if it.tag == qn("w:t"):
                builder.write((it.text or "").replace("\n", " "), style)
            elif it.get(qn("w:type")) == "page":
                builder.put(kind="page_break")
            elif it.tag in _CHARACTERS:
                builder.write(_CHARACTERS[it.tag], style)
            elif it.tag == qn("w:footnoteReference") and it.get(qn("w:id")) in self._footnotes:
                builder.put(kind="footnote", id=self._read_segment(self._footnotes.pop(it.get(qn("w:id"))), "footnote"))
            elif (box := next(it.iter(qn("w:txbxContent")), None)) is not None:
                for paragraph in _below(box, "p"):
                    self._read_runs(paragraph, builder, {})
                    builder.write(LINE_BREAK, {})
            elif (extent := next(it.iter(qn("wp:extent")), None)) is not None:
                width, height = (int(extent.get(side)) / _EMU_IN_POINT for side in ("cx", "cy"))
                description = next((about.get("descr", "") for about in it.iter(qn("wp:docPr"))), "")
                image = {"uri": "", "width": width, "height": height, "description": description}
                builder.put(kind="image", id=new_id(builder.ids, "kix."), **image)

    def _read_table(self, table: Element, builder: Builder) -> None:
        cells: dict[tuple[int, int], GridCell] = {}
        heads: dict[int, GridCell] = {}  # by column, the cell that one below it may continue
        for top, row in enumerate(_below(table, "tr")):
            left, above, heads = 0, heads, {}
            for element in _below(row, "tc"):
                width = max(int(_value(element, "tcPr/gridSpan") or 1), 1)
                check_table(top + 1, left + width)
                cells |= {(top, left + it): GridCell() for it in range(width)}
                head = above.get(left) if _value(element, "tcPr/vMerge") in ("", "continue") else None
                if head and head.spans[1] == width:
                    head.set_spans(head.spans[0] + 1, width)
                else:
                    self._read_blocks(element, inner := builder.inner())
                    head = cells[top, left] = GridCell(content=inner.content())
                    head.set_spans(1, width)
                heads[left], left = head, left + width
        builder.add_table(cells)


def _text_style(properties: Element) -> Json:
    if properties is None:
        return {}
    style: Json = {
        it: True for tag, it in _SWITCHES.items() if _value(properties, tag) not in (None, "0", "false", "none")
    }
    if (offset := _value(properties, "vertAlign")) in ("superscript", "subscript"):
        style["baselineOffset"] = str(offset).upper()
    if re.fullmatch("[1-9][0-9]{0,3}", size := _value(properties, "sz") or ""):
        style["fontSize"] = defaults.points(int(size) / 2)
    if re.fullmatch("[0-9A-Fa-f]{6}", color := _value(properties, "color") or ""):
        style["foregroundColor"] = defaults.color(bytes.fromhex(color))
    return style
