"""Lines of text as a PDF, in a font that every viewer has."""

import textwrap
from collections.abc import Iterable
from io import BytesIO
from typing import NamedTuple

import pydyf

from soundstage_replicas.services.google.common.cpu_limit import check_time_left
from soundstage_replicas.services.google.common.errors import Lacking

_WIDTH, _HEIGHT, _MARGIN = 612, 792, 72
_LETTER_WIDTH, _LINE_HEIGHT = 0.55, 1.35  # for each point of the font's size


class Line(NamedTuple):
    text: str
    size: int = 11


def write(lines: Iterable[Line], title: str) -> bytes:
    pdf = pydyf.PDF()
    font = pydyf.Dictionary(
        {"Type": "/Font", "Subtype": "/Type1", "BaseFont": "/Helvetica", "Encoding": "/WinAnsiEncoding"}
    )
    pdf.add_object(font)
    pdf.info["Title"] = pydyf.String(title)
    shared = {"Type": "/Page", "Parent": pdf.pages.reference, "MediaBox": pydyf.Array([0, 0, _WIDTH, _HEIGHT])}
    shared["Resources"] = pydyf.Dictionary({"Font": pydyf.Dictionary({"F1": font.reference})})
    for page in _pages(lines):
        pdf.add_object(page)
        pdf.add_page(pydyf.Dictionary({**shared, "Contents": page.reference}))
    pdf.write(result := BytesIO())
    return result.getvalue()


def _pages(lines: Iterable[Line]) -> list[pydyf.Stream]:
    pages, y = [], 0.0
    for text, size in lines:
        check_time_left()
        width = int((_WIDTH - 2 * _MARGIN) / (size * _LETTER_WIDTH))
        for line in (it for part in text.split("\n") for it in _wrapped(part, width)):
            if (y := y - size * _LINE_HEIGHT) < _MARGIN:
                pages.append(pydyf.Stream())
                y = _HEIGHT - _MARGIN - size
            pages[-1].begin_text()
            pages[-1].set_font_size("F1", size)
            pages[-1].move_text_to(_MARGIN, y)
            pages[-1].show_text(f"<{_encoded(line).hex()}>")
            pages[-1].end_text()
    return pages


def _wrapped(text: str, width: int) -> list[str]:
    return textwrap.wrap(text, width, break_on_hyphens=False) or [""]


def _encoded(text: str) -> bytes:
    try:
        return text.encode("cp1252")
    except UnicodeEncodeError:
        raise Lacking("A PDF with characters outside Windows-1252") from None
