"""Plain text."""

from collections.abc import Iterator

from soundstage_replicas.services.google.drive.docs.blocks import Block, Paragraph, Run, Table
from soundstage_replicas.services.google.drive.docs.defaults import list_type
from soundstage_replicas.services.google.drive.docs.exporting.common import Numbering, Part, parts_of
from soundstage_replicas.services.google.drive.docs.model import LINE_BREAK, Document

_RULE = "________________"


def write(document: Document, title: str) -> bytes:
    lines = [line for part in parts_of(document) for line in TextWriter(part).whole()]
    return "\n".join(lines).replace(LINE_BREAK, "\n").replace("\n", "\r\n").encode("utf-8-sig")


class TextWriter:
    def __init__(self, part: Part) -> None:
        self._part, self._numbering = part, Numbering()

    def whole(self) -> Iterator[str]:
        yield from self.lines([*self._part.header, *self._part.body, *self._part.footer])
        yield from [_RULE] * bool(self._part.footnotes)
        for number, blocks in self._part.footnotes.values():
            yield f"[{number}]" + "\n".join(self.lines(blocks))

    def lines(self, blocks: list[Block]) -> Iterator[str]:
        for block in blocks:
            if isinstance(block, Paragraph):
                yield self.marker(block) + "".join(map(self.run, block.runs))
            elif isinstance(block, Table):
                cells = (it for row in block.rows for it in row.cells)
                yield "\n\t".join("\n".join(self.lines(it.blocks)) for it in cells)

    def marker(self, paragraph: Paragraph) -> str:
        if not (bullet := paragraph.bullet):
            return ""
        number = self._numbering.next(bullet)
        return "   " * int(bullet["level"]) + (f"{number}. " if list_type(bullet["preset"]) == "number" else "* ")

    def run(self, run: Run) -> str:
        if run.kind == "footnote":
            return f"[{self._part.footnotes[run.mark.props['id']][0]}]"
        return _RULE if run.kind in ("rule", "page_break") else run.text
