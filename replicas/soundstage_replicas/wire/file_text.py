"""The text of a file, as a person who opens it would see it."""

import re
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, XMLPullParser

from soundstage_replicas.long_work import give_way


class _Limits(NamedTuple):
    characters: int
    unzipped_bytes: int
    elements: int
    pages: int
    cpu_seconds: int
    margins: bool = False  # whether to read headers, footers, notes and comments too


class DocumentText(NamedTuple):
    text: str
    is_whole: bool  # False if a limit cut it short


MAX_ZIPPED_FILES = 10_000
_WHOLE = _Limits(
    16_000_000, unzipped_bytes=16 * 1024 * 1024, elements=1_000_000, pages=2000, cpu_seconds=10, margins=True
)

_CHUNK = 256 * 1024
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
_PDF_PROGRAM = Path(__file__).with_name("pdf_text.py")
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_WORD_MARKS = {
    _WORD + name: mark
    for name, mark in {"p": "\n", "br": "\n", "cr": "\n", "tab": "\t", "ptab": "\t", "noBreakHyphen": "-"}.items()
}
_MAIN_PART = r"word/document\d*\.xml"
_MARGINS = r"word/(?:header|footer|footnotes|endnotes|comments)\d*\.xml"
# Decoding with "surrogateescape" leaves these for the bytes that are not UTF-8.
_WINDOWS_1252 = {0xDC00 + it: bytes([it]).decode("cp1252", "replace") for it in range(128, 256)}


def file_text(data: bytes) -> str:
    """The text in the `data` of a Word file, a PDF, or plain text in UTF-8, UTF-16, UTF-32 or Windows-1252.

    Lines end in a line feed. Plain text is never cut short, and a document that is damaged is read as plain text.
    """
    document = _document_text(data, _WHOLE)
    return (document.text if document else _plain_text(data)).replace("\r\n", "\n")


def document_text(data: bytes, limit: int) -> DocumentText | None:
    """The start of the text of a Word file or a PDF, at a cost that suits a request.

    Args:
        data: The file.
        limit: The most characters to return. No more than 200 pages, or 4 MiB of Word's XML, are read.

    Returns:
        None if the file is neither, is damaged or is too costly to read.
    """
    limits = _Limits(limit, unzipped_bytes=4 * 1024 * 1024, elements=200_000, pages=200, cpu_seconds=2)
    return _document_text(data, limits)


def _plain_text(data: bytes) -> str:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        import chardet  # slow to import, and most files are UTF-8

        encoding = chardet.detect(data, include_encodings=_UNICODE, no_match_encoding="utf-8")["encoding"] or "utf-8"
        errors = "surrogateescape" if encoding.lower().startswith("utf-8") else "replace"
        text = data.decode(encoding, errors).translate(_WINDOWS_1252)
    # Nobody sees a NUL, and plain English in UTF-16 with no byte order mark is valid UTF-8 that is half NULs.
    return text.replace("\0", "")


def _document_text(data: bytes, limits: _Limits) -> DocumentText | None:
    if not data.startswith((b"%PDF", b"PK\x03\x04")):
        return None
    give_way(limits.cpu_seconds)
    if data.startswith(b"%PDF"):
        return _pdf_text(data, limits)
    try:
        parts = [_word_text(xml, limits.elements) for xml in _word_xml(data, limits)]
    except Exception:  # A damaged file can fail in any way.
        return None
    text = "".join(it.text for it in parts)
    is_whole = all(it.is_whole for it in parts) and len(text) <= limits.characters
    return DocumentText(text[: limits.characters], is_whole) if parts else None


def _pdf_text(data: bytes, limits: _Limits) -> DocumentText | None:
    bounds = (limits.characters, limits.pages, limits.cpu_seconds)
    command = [sys.executable, "-P", str(_PDF_PROGRAM), *map(str, bounds)]
    done = subprocess.run(command, input=data, capture_output=True, check=False)
    return None if done.returncode else DocumentText(done.stdout[1:].decode(errors="replace"), done.stdout[:1] == b"1")


def _word_text(xml: str, most_elements: int) -> DocumentText:
    if "<!DOCTYPE" in xml or "\0" in xml:  # Word writes no entities, and they would multiply the size
        return DocumentText("", is_whole=False)
    elements = list(islice(_elements(xml), most_elements))
    text = "".join((it.text or "") if it.tag == f"{_WORD}t" else _WORD_MARKS.get(it.tag, "") for it in elements)
    return DocumentText(text, is_whole=bool(elements) and elements[-1].tag == f"{_WORD}document")  # the root ends last


def _elements(xml: str) -> Iterator[Element]:
    parser: Any = XMLPullParser()  # unlike the others, it takes a document that is cut short
    for start in range(0, len(xml), _CHUNK):
        parser.feed(xml[start : start + _CHUNK])
        yield from (element for _, element in parser.read_events())


def _word_xml(data: bytes, limits: _Limits) -> Iterator[str]:
    """A Word file's parts, the main one first, up to the limit in all. An archive may declare false sizes."""
    if data.count(b"PK\x01\x02") > MAX_ZIPPED_FILES:
        return
    most_bytes = limits.unzipped_bytes
    with zipfile.ZipFile(BytesIO(data)) as archive:
        # zipfile cannot stop part of the way through the other methods.
        bounded = [it for it in archive.infolist() if it.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)]
        main = [it for it in bounded if re.fullmatch(_MAIN_PART, it.filename)][:1]
        for member in main + [it for it in bounded if limits.margins and re.fullmatch(_MARGINS, it.filename)]:
            with archive.open(member) as part:
                xml = part.read(most_bytes)
            most_bytes -= len(xml)
            yield xml.decode(errors="ignore")
