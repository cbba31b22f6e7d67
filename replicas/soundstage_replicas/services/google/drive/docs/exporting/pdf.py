"""PDF: the text and its headings."""

from collections.abc import Iterator

from soundstage_replicas.services.google.drive import text_pdf
from soundstage_replicas.services.google.drive.docs.blocks import Block, Paragraph, Table
from soundstage_replicas.services.google.drive.docs.defaults import NAMED_STYLES
from soundstage_replicas.services.google.drive.docs.exporting.common import parts_of
from soundstage_replicas.services.google.drive.docs.exporting.text import TextWriter
from soundstage_replicas.services.google.drive.docs.model import LINE_BREAK, Document
from soundstage_replicas.services.google.drive.text_pdf import Line


def write(document: Document, title: str) -> bytes:
    return text_pdf.write((Line(text.replace(LINE_BREAK, "\n"), size) for text, size in _lines(document)), title)


def _lines(document: Document) -> Iterator[Line]:
    for part in parts_of(document):
        writer = TextWriter(part)
        yield from _lines_of(writer, [*part.header, *part.body, *part.footer])
        for number, blocks in part.footnotes.values():
            yield Line(f"[{number}]" + "\n".join(writer.lines(blocks)))


def _lines_of(writer: TextWriter, blocks: list[Block]) -> Iterator[Line]:
    for block in blocks:
        if isinstance(block, Paragraph):
            yield Line(next(writer.lines([block])), NAMED_STYLES[block.style]["textStyle"]["fontSize"]["magnitude"])
        elif isinstance(block, Table):
            yield from (Line(" | ".join(" ".join(writer.lines(it.blocks)) for it in row.cells)) for row in block.rows)
