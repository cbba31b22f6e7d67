"""Markdown, with tables, struck text, task lists and footnotes."""

import re
from collections.abc import Iterator
from itertools import groupby
from urllib.parse import quote

from soundstage_replicas.services.google.drive.docs.blocks import Block, Paragraph, Run, Table, paragraphs_in
from soundstage_replicas.services.google.drive.docs.defaults import CODE_STYLE, list_type
from soundstage_replicas.services.google.drive.docs.exporting.common import (
    Numbering,
    Part,
    heading_level,
    link_of,
    parts_of,
    safe_url,
)
from soundstage_replicas.services.google.drive.docs.model import LINE_BREAK, Document

_SPECIAL = re.compile(r"[\\`*\[\]<|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w{1,32};)|!$")
_STARTS_BLOCK = re.compile(r"(?:^|(?<=\v)) {0,3}(?:\d{1,9}(?=[.)](?:\s|$))|(?=[#>=+-]))")
_WRAPPERS = {"bold": "**", "italic": "*", "strikethrough": "~~"}


def write(document: Document, title: str) -> bytes:
    return "\n\n".join(_Writer(it).whole() for it in parts_of(document)).encode() + b"\n"


class _Writer:
    def __init__(self, part: Part) -> None:
        self._part, self._numbering = part, Numbering()

    def whole(self) -> str:
        notes = (f"[^{number}]: {self._in_one_line(blocks)}" for number, blocks in self._part.footnotes.values())
        return "\n\n".join(filter(None, (*self._chunks(self._part.body), *notes)))

    def _chunks(self, blocks: list[Block]) -> Iterator[str]:
        for is_list, group in groupby(blocks, lambda it: isinstance(it, Paragraph) and bool(it.bullet)):
            if is_list:
                yield "\n".join(self._items([it for it in group if isinstance(it, Paragraph)]))
                continue
            for block in group:
                if isinstance(block, Table):
                    yield self._table(block)
                elif isinstance(block, Paragraph):
                    yield self._paragraph(block)

    def _items(self, paragraphs: list[Paragraph]) -> Iterator[str]:
        above: list[tuple[int, int]] = []  # the level of each open item, and the width of its marker
        for paragraph in paragraphs:
            bullet = paragraph.bullet or {}
            number, kind = self._numbering.next(bullet), list_type(bullet["preset"])
            marker = f"{number}. " if kind == "number" else "- " if kind == "checkbox" else "* "
            above = [it for it in above if it[0] < bullet["level"]]
            box = "[ ] " * (kind == "checkbox")
            yield " " * sum(width for _, width in above) + marker + box + self._paragraph(paragraph)
            above.append((bullet["level"], len(marker)))

    def _paragraph(self, paragraph: Paragraph) -> str:
        if [it.kind for it in paragraph.runs] == ["rule"]:
            return "---"
        text = _STARTS_BLOCK.sub(lambda it: it[0] + "\\", self._inline(paragraph).strip())
        level = heading_level(paragraph) or {"TITLE": 1, "SUBTITLE": 2}.get(paragraph.style, 0)
        if level and text:
            return f"{'#' * level} {re.sub(r'(?<= )#', '&#35;', text).replace(LINE_BREAK, '<br>')}"
        return text.replace(LINE_BREAK, "  \n")

    def _table(self, table: Table) -> str:
        rows = [[self._in_one_line(it.blocks) for it in row.cells] for row in table.rows]
        rows.insert(1, [":----"] * len(rows[0]))
        return "\n".join(f"| {' | '.join(it)} |" for it in rows)

    def _in_one_line(self, blocks: list[Block]) -> str:
        lines = (self._inline(it).strip() for it in paragraphs_in(blocks))
        return LINE_BREAK.join(filter(None, lines)).replace(LINE_BREAK, "<br>")

    def _inline(self, paragraph: Paragraph) -> str:
        return "".join(self._styled(list(runs), *looks) for looks, runs in groupby(paragraph.runs, _looks))

    def _styled(self, runs: list[Run], wrappers: str, link: str | None, is_code: bool) -> str:
        text = "".join(it.text for it in runs) if is_code else "".join(map(self._run, runs))
        if not (core := text.strip()):
            return text
        before, _, after = text.partition(core)
        core = f"`{core}`" if is_code else core
        core = wrappers + core + wrappers[::-1]
        return before + (f"[{core}]({_destination(link)})" if link else core) + after

    def _run(self, run: Run) -> str:
        props = run.mark.props
        if run.kind == "footnote":
            return f"[^{self._part.footnotes[props['id']][0]}]"
        if run.kind == "image":
            alt = " ".join(props.get("description", "").split())
            return f"![{_escaped(alt)}]({_destination(safe_url(props['uri']) or '')})"
        return _escaped(run.text)


def _looks(run: Run) -> tuple[str, str | None, bool]:
    style = run.mark.style
    is_code = style.get("weightedFontFamily") == CODE_STYLE["weightedFontFamily"] and not re.search("[`|\v]", run.text)
    return "".join(it for name, it in _WRAPPERS.items() if style.get(name)), link_of(run), is_code and not run.kind


def _escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def _destination(url: str) -> str:
    return quote(url, safe="%/:?#@!$&'*+,;=[]{}~")
