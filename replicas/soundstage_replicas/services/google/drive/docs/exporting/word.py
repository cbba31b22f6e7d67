"""Word files. Elements are added directly where python-docx would search the whole document for each."""

import re
import zipfile
from io import BytesIO
from typing import Any

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_BREAK
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Pt, RGBColor
from docx.text.paragraph import Paragraph as WordParagraph

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.common.cpu_limit import check_time_left
from soundstage_replicas.services.google.drive.docs.blocks import Block, Paragraph, Run, Table, by_style
from soundstage_replicas.services.google.drive.docs.defaults import list_type
from soundstage_replicas.services.google.drive.docs.exporting.common import Part, hex_color, link_of, parts_of
from soundstage_replicas.services.google.drive.docs.exporting.text import TextWriter
from soundstage_replicas.services.google.drive.docs.model import LINE_BREAK, Document
from soundstage_replicas.services.google.drive.docs.word_files import repacked

_ALIGNMENTS = {
    "CENTER": WD_ALIGN_PARAGRAPH.CENTER,
    "END": WD_ALIGN_PARAGRAPH.RIGHT,
    "JUSTIFIED": WD_ALIGN_PARAGRAPH.JUSTIFY,
}
_SWITCHES = {
    "bold": "bold",
    "italic": "italic",
    "underline": "underline",
    "strikethrough": "strike",
    "smallCaps": "small_caps",
}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_TEXT_TWIPS = 8640  # the width between the margins
_MAX_FONT_POINTS = 1638

Element = Any


def write(document: Document, title: str) -> bytes:
    word, parts = docx.Document(), list(parts_of(document))
    about = word.core_properties
    about.title, about.author, about.comments = _NOT_IN_XML.sub("", title)[:255], "", ""
    section, body = word.sections[0], word.element.body
    for part in parts:
        writer = _Writer(part, word, word)
        writer.add(body, part.body)
        for number, blocks in part.footnotes.values():
            word.add_paragraph(_xml_text(f"[{number}]" + "\n".join(TextWriter(part).lines(blocks))))
    body.append(body.sectPr)  # it must come last
    for margin, blocks in (section.header, parts[0].header), (section.footer, parts[0].footer):
        if blocks:
            margin.part.element.remove(margin.part.element[0])
            _Writer(parts[0], word, margin).add(margin.part.element, blocks)
    word.save(saved := BytesIO())
    return repacked(saved.getvalue(), zipfile.ZIP_DEFLATED)


def _xml_text(text: str) -> str:
    return _NOT_IN_XML.sub("", text.replace(LINE_BREAK, "\n"))


def _child(parent: Element, tag: str, **attributes: object) -> Element:
    parent.append(element := OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(it) for name, it in attributes.items()}))
    return element


class _Writer:
    """The `story` is the `word` document itself, or its header or footer."""

    def __init__(self, part: Part, word: Any, story: Any) -> None:
        self._text, self._word, self._story = TextWriter(part), word, story
        self._numbers: dict[tuple[str, str], int] = {}

    def add(self, parent: Element, blocks: list[Block]) -> None:
        for block in blocks:
            check_time_left()
            if isinstance(block, Paragraph):
                self._paragraph(_child(parent, "p"), block)
            elif isinstance(block, Table):
                self._table(_child(parent, "tbl"), block)

    def _paragraph(self, element: Element, paragraph: Paragraph) -> None:
        target = WordParagraph(element, self._story)
        if paragraph.style != "NORMAL_TEXT":
            element.style = paragraph.style.title().replace("_", "")
        elif bullet := paragraph.bullet:
            is_numbered, level = list_type(bullet["preset"]) == "number", min(bullet["level"], 2)
            element.style = ("ListNumber" if is_numbered else "ListBullet") + (str(level + 1) if level else "")
            if is_numbered:
                element.pPr.get_or_add_numPr().get_or_add_numId().val = self._number(bullet["listId"], element.style)
        if alignment := _ALIGNMENTS.get(paragraph.mark.props.get("alignment", "")):
            target.alignment = alignment
        for run in by_style(paragraph.runs):
            self._run(target, run)

    def _number(self, list_id: str, style_id: str) -> int:
        """Each list counts from one."""
        if (list_id, style_id) not in self._numbers:
            numbering, style = self._word.part.numbering_part.element, self._word.styles.element.get_by_id(style_id)
            added = numbering.add_num(numbering.num_having_numId(style.pPr.numPr.numId.val).abstractNumId.val)
            added.add_lvlOverride(0).add_startOverride(1)
            self._numbers[list_id, style_id] = added.numId
        return self._numbers[list_id, style_id]

    def _run(self, paragraph: Any, run: Run) -> None:
        check_time_left()
        if run.kind == "page_break":
            paragraph.add_run().add_break(WD_BREAK.PAGE)
            return
        added = paragraph.add_run(_xml_text(self._text.run(run)))
        _set_font(added.font, run.mark.style)
        if url := link_of(run):
            link = _child(paragraph._p, "hyperlink")
            link.set(qn("r:id"), self._story.part.relate_to(_xml_text(url), RELATIONSHIP_TYPE.HYPERLINK, True))
            link.append(added.element)

    def _table(self, element: Element, table: Table) -> None:
        _child(_child(element, "tblPr"), "tblStyle", val="TableGrid")
        grid, count = _child(element, "tblGrid"), len(table.rows[0].cells)
        for _ in range(count):
            _child(grid, "gridCol", w=_TEXT_TWIPS // count)
        continued: dict[tuple[int, int], int] = {}  # the width of the merged cell above each
        for top, row in enumerate(table.rows):
            target, left = _child(element, "tr"), 0
            while left < count:
                cell, added = row.cells[left], _child(target, "tc")
                height = cell.mark.props.get("rowSpan", 1)
                added.grid_span = width = continued.get((top, left)) or cell.mark.props.get("columnSpan", 1)
                added.vMerge = "continue" if (top, left) in continued else "restart" if height > 1 else None
                continued |= {(top + it, left): width for it in range(1, height)}
                self.add(added, cell.blocks)
                left += width


def _set_font(font: Any, style: Json) -> None:
    for name in (it for it in _SWITCHES if it in style):
        setattr(font, _SWITCHES[name], style[name])
    if (offset := style.get("baselineOffset")) in ("SUPERSCRIPT", "SUBSCRIPT"):
        setattr(font, offset.lower(), True)
    if size := style.get("fontSize", {}).get("magnitude"):
        font.size = Pt(min(size, _MAX_FONT_POINTS))
    if family := style.get("weightedFontFamily"):
        font.name = _xml_text(family["fontFamily"])
    if color := hex_color(style.get("foregroundColor")):
        font.color.rgb = RGBColor.from_string(color)
