"""The text of a file, which is taken once, when its bytes are stored."""

import re
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, XMLPullParser

from soundstage_replicas.plugin import Contents

MAX_CHARACTERS = 100_000
MAX_UNZIPPED_BYTES = 4 * 1024 * 1024
MAX_ELEMENTS = 200_000
MAX_ZIPPED_FILES = 10_000

_CHUNK = 256 * 1024
_PDF_PROGRAM = Path(__file__).with_name("pdf_text.py")
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_WORD_BREAKS = {_WORD + name for name in ("p", "tab", "ptab", "br", "cr", "noBreakHyphen")}


def words_of(text: str) -> str:
    """Lower-case words with a space on each side, so that a word or a phrase can be found as a substring."""
    # Chinese and Japanese have no spaces, so each of their characters counts as a word.
    return " " + " ".join(re.findall(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+", text.casefold())) + " "


def store_words(contents: Contents, data: bytes) -> str | None:
    """The hash of the words that search reads, or None if there are none."""
    text = _extract(data)[:MAX_CHARACTERS]
    return contents.put(words_of(text).encode()) if text else None


def _extract(data: bytes) -> str:
    if data.startswith(b"%PDF"):
        return _pdf_text(data)
    if not data.startswith(b"PK\x03\x04"):
        head = data[: 4 * MAX_CHARACTERS]
        return "" if b"\0" in head else head.decode(errors="replace")
    try:
        return _word_text(data)
    except Exception:  # A damaged file can fail in any way, and Box stores it all the same.
        return ""


def _pdf_text(data: bytes) -> str:
    """The program prints nothing for a file that is damaged, or past its limits."""
    command = [sys.executable, "-P", str(_PDF_PROGRAM), str(MAX_CHARACTERS)]
    return subprocess.run(command, input=data, capture_output=True, check=False).stdout.decode(errors="replace")


def _word_text(data: bytes) -> str:
    xml = _word_xml(data).decode(errors="ignore")
    if "<!DOCTYPE" in xml or "\0" in xml:  # Word writes no entities, and they would multiply the size
        return ""
    elements = islice(_elements(xml), MAX_ELEMENTS)
    return "".join((it.text or "") if it.tag == f"{_WORD}t" else " " * (it.tag in _WORD_BREAKS) for it in elements)


def _elements(xml: str) -> Iterator[Element]:
    parser: Any = XMLPullParser()  # unlike the others, it takes a document that is cut short
    for start in range(0, len(xml), _CHUNK):
        parser.feed(xml[start : start + _CHUNK])
        yield from (element for _, element in parser.read_events())


def _word_xml(data: bytes) -> bytes:
    """The start of a Word file's main part. The sizes that an archive declares may be false."""
    if data.count(b"PK\x01\x02") > MAX_ZIPPED_FILES:
        return b""
    with zipfile.ZipFile(BytesIO(data)) as archive:
        for member in archive.infolist():
            # zipfile cannot stop part of the way through the other methods.
            is_bounded = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
            if is_bounded and re.fullmatch(r"word/document\d*\.xml", member.filename):
                with archive.open(member) as part:
                    return part.read(MAX_UNZIPPED_BYTES)
    return b""
