"""HTML, with the styles that its tags and their `style` attributes give. Nothing that it refers to is fetched."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from lxml import etree

from soundstage_replicas.plugin import Ids, Json
from soundstage_replicas.services.google.common.errors import invalid_argument
from soundstage_replicas.services.google.drive.docs import defaults
from soundstage_replicas.services.google.drive.docs.grid import GridCell
from soundstage_replicas.services.google.drive.docs.importing.builder import (
    MAX_LINK_CHARACTERS,
    Builder,
    bullet,
    linked,
)
from soundstage_replicas.services.google.drive.docs.model import (
    LINE_BREAK,
    MAX_TABLE_CELLS,
    MAX_TABLE_COLUMNS,
    Tab,
    check_table,
    new_id,
)

MAX_DEPTH = 100
MAX_TAGS = 200_000
MAX_ATTRIBUTES = 200
_CHUNK_BYTES = 16 * 1024

_UNSEEN = {"head", "script", "style", "template", "title"}
_BLOCKS = set("address article aside blockquote caption dd div dl dt figcaption figure footer header".split())  # noqa: SIM905
_BLOCKS |= {"li", "main", "nav", "ol", "p", "pre", "section", "ul", "hr", "table", *(f"h{it}" for it in range(1, 7))}
_STYLES_OF_TAGS: dict[str, Json] = {
    **{it: {"bold": True} for it in ("b", "strong", "th")},
    **{it: {"italic": True} for it in ("i", "em", "cite")},
    **{it: {"underline": True} for it in ("u", "ins")},
    **{it: {"strikethrough": True} for it in ("s", "del", "strike")},
    **dict.fromkeys(("code", "pre", "tt", "kbd"), defaults.CODE_STYLE),
    "sup": {"baselineOffset": "SUPERSCRIPT"},
    "sub": {"baselineOffset": "SUBSCRIPT"},
}
_ALIGNMENTS = {"center": "CENTER", "right": "END", "justify": "JUSTIFIED"}
_SPACES = re.compile(r"[ \t\r\n\f]+")
_LAST_TAGS = re.compile(r"(?i)</(?:body|html)\s*>\s*")  # a browser reads on past these, and lxml does not

Element = Any


@dataclass(frozen=True)
class _Context:
    style: Json = field(default_factory=dict)
    props: Json = field(default_factory=dict)
    of_list: tuple[str, int, str] | None = None  # its id, level and preset
    keeps_spaces: bool = False


def read(text: str, ids: Ids) -> Tab:
    if text.count("<") > MAX_TAGS:
        raise invalid_argument(f"HTML can have at most {MAX_TAGS:,} tags.")
    data = _LAST_TAGS.sub("", text).encode() or b" "
    options = {"encoding": "utf-8", "no_network": True, "huge_tree": True}
    checker = etree.HTMLParser(target=_ShapeCheck(), **options)
    for start in range(0, len(data), _CHUNK_BYTES):  # it finishes what it was given before it raises
        checker.feed(data[start : start + _CHUNK_BYTES])
    checker.close()
    reader = _Reader(Builder(ids))
    if (root := etree.fromstring(data, etree.HTMLParser(remove_comments=True, remove_pis=True, **options))) is not None:
        reader.read_all(root, _Context())
    return reader.builder.tab()


class _ShapeCheck:
    """Building a tree takes quadratic time in its depth, and in the number of an element's attributes."""

    def __init__(self) -> None:
        self._depth = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise invalid_argument(f"Elements can be nested at most {MAX_DEPTH} deep.")
        if len(attributes) > MAX_ATTRIBUTES:
            raise invalid_argument(f"An element can have at most {MAX_ATTRIBUTES} attributes.")

    def end(self, tag: str) -> None:
        self._depth -= 1

    def close(self) -> None:
        pass


class _Reader:
    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self._space: Json | None = None  # the style of one that is written only if more follows on its line
        self._bullet: Json = {}  # for the first paragraph of an item

    def read_all(self, element: Element, context: _Context) -> None:
        self._read_children(element, context)
        self._end_paragraph(context)

    def _read_children(self, element: Element, context: _Context) -> None:
        self._write(element.text or "", context)
        for child in element:
            if isinstance(child.tag, str) and child.tag not in _UNSEEN:
                self._read(child, context)
            self._write(child.tail or "", context)

    def _read(self, element: Element, outer: _Context) -> None:
        tag, context = element.tag, self._inside(element, outer)
        if tag in _BLOCKS:
            self._end_paragraph(outer)
        if tag == "li":
            self._bullet = bullet(*context.of_list or (new_id(self.builder.ids, "kix."), 0, defaults.BULLETS))
        if tag == "table":
            self._read_table(element, context)
        elif tag == "br":
            self._space = None
            self.builder.write(LINE_BREAK, context.style)
        elif tag == "hr":
            self.builder.put(kind="rule")
        elif tag == "img":
            self._read_image(element)
        else:
            self._read_children(element, context)
        if tag in _BLOCKS:
            self._end_paragraph(context, even_if_empty=tag == "li" and bool(self._bullet))

    def _inside(self, element: Element, outer: _Context) -> _Context:
        tag, css = element.tag, _declarations(element.get("style", ""))
        style = outer.style | _STYLES_OF_TAGS.get(tag, {}) | linked(element.get("href") if tag == "a" else None)
        style = {name: it for name, it in (style | _text_style(css)).items() if it}
        props = dict(outer.props)
        if re.fullmatch("h[1-6]", tag):
            props["namedStyleType"] = f"HEADING_{tag[1]}"
        elif tag == "p" and element.get("class") in ("title", "subtitle"):
            props["namedStyleType"] = element.get("class").upper()
        elif tag == "blockquote":
            props |= dict.fromkeys(("indentStart", "indentFirstLine"), defaults.points(30))
        if alignment := _ALIGNMENTS.get(css.get("text-align") or element.get("align")):
            props["alignment"] = alignment
        of_list = self._list(element, outer) if tag in ("ul", "ol") else outer.of_list
        keeps_spaces = outer.keeps_spaces or tag == "pre" or css.get("white-space") in ("pre", "pre-wrap")
        return _Context(style, props, of_list, keeps_spaces)

    def _list(self, element: Element, outer: _Context) -> tuple[str, int, str]:
        preset = defaults.NUMBERS if element.tag == "ol" else defaults.BULLETS
        if element.xpath("(li[1] | li[1]/p)/input[@type='checkbox']"):
            preset = defaults.CHECKBOXES
        list_id, level, outer_preset = outer.of_list or ("", -1, "")
        return list_id if preset == outer_preset else new_id(self.builder.ids, "kix."), level + 1, preset

    def _write(self, text: str, context: _Context) -> None:
        if context.keeps_spaces:
            for number, line in enumerate(text.split("\n")):
                if number:
                    self._end_paragraph(context, even_if_empty=True)
                self.builder.write(line, context.style)
            return
        text = _SPACES.sub(" ", text)
        if text.startswith(" ") and self._space is None:
            self._space = context.style
        if words := text.strip(" "):
            self._write_space()
            self.builder.write(words, context.style)
            self._space = context.style if text.endswith(" ") else None

    def _write_space(self) -> None:
        line = self.builder.line
        if self._space is not None and line and line[-1].text != LINE_BREAK:
            self.builder.write(" ", self._space)
        self._space = None

    def _end_paragraph(self, context: _Context, *, even_if_empty: bool = False) -> None:
        line = self.builder.line
        if line or even_if_empty:
            if line and line[-1].text == LINE_BREAK:  # a browser shows no line after the last break
                line.pop()
            self.builder.end_paragraph(context.props | self._bullet)
            self._bullet = {}
        self._space = None

    def _read_image(self, element: Element) -> None:
        uri = element.get("src", "")
        width, height = (_number(element.get(it), 10_000) * 0.75 or defaults.IMAGE_POINTS for it in ("width", "height"))
        if uri.lower().startswith("data:") or len(uri) > MAX_LINK_CHARACTERS:
            uri = ""  # an image has its place here, but its bytes are not kept
        self._write_space()
        props = {"uri": uri, "width": width, "height": height, "description": element.get("alt", "")}
        self.builder.put(kind="image", id=new_id(self.builder.ids, "kix."), **props)

    def _read_table(self, table: Element, context: _Context) -> None:
        for caption in table.findall("caption"):
            self._read(caption, context)
        rows = table.xpath("tr | */tr")
        cells: dict[tuple[int, int], GridCell] = {}
        for top, row in enumerate(rows):
            left = 0
            for element in row.xpath("td | th"):
                while (top, left) in cells:
                    left += 1
                height = min(_number(element.get("rowspan"), MAX_TABLE_CELLS) or 1, len(rows) - top)
                width = _number(element.get("colspan"), MAX_TABLE_COLUMNS) or 1
                width = next((it for it in range(width) if (top, left + it) in cells), width)
                check_table(len(rows), left + width)
                cells |= {(top + down, left + across): GridCell() for down in range(height) for across in range(width)}
                reader = _Reader(self.builder.inner())
                reader.read_all(element, self._inside(element, replace(context, props={}, of_list=None)))
                cells[top, left].content = reader.builder.content()
                cells[top, left].set_spans(height, width)
        self.builder.add_table(cells)
        # A browser shows what strays outside the cells too.
        for stray in table.xpath(
            "(. | thead | tbody | tfoot | tr | */tr)/*[not(self::tr or self::td or self::th or tr)]"
        ):
            if stray.tag not in (*_UNSEEN, "caption"):
                self._read(stray, context)


def _number(text: str | None, most: int) -> int:
    found = re.match(r"[0-9]{1,9}", text or "")
    return min(int(found[0]), most) if found else 0


def _declarations(css: str) -> dict[str, str]:
    pairs = (it.partition(":") for it in css.lower().split(";") if it)
    return {name.strip(): value.strip() for name, _, value in pairs}


def _text_style(css: dict[str, str]) -> Json:
    style: Json = {}
    if weight := css.get("font-weight"):
        style["bold"] = weight.startswith("bold") or _number(weight, 1000) >= 600
    if slant := css.get("font-style"):
        style["italic"] = slant != "normal"
    if lines := css.get("text-decoration"):
        style |= {"underline": "underline" in lines, "strikethrough": "line-through" in lines}
    if size := re.fullmatch(r"([1-9][0-9]{0,2}(?:\.[0-9]{1,3})?)(pt|px)", css.get("font-size", "")):
        style["fontSize"] = defaults.points(float(size[1]) * (0.75 if size[2] == "px" else 1))
    for name, key in ("color", "foregroundColor"), ("background-color", "backgroundColor"):
        if found := re.fullmatch(r"#([0-9a-f]{3}|[0-9a-f]{6})", css.get(name, "")):
            style[key] = defaults.color(bytes.fromhex(found[1] if found[1][3:] else "".join(it * 2 for it in found[1])))
    return style
