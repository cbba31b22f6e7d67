"""Making an uploaded workbook safe to parse."""

import re
import zipfile
from io import BytesIO
from itertools import islice

from soundstage_replicas.services.google.common.cpu_limit import check_time_left
from soundstage_replicas.services.google.drive.sheets.interchange.limits import MAX_BYTES, Allowance, BadFile

MAX_PARTS = 5000
MAX_TAGS = 2_000_000
MAX_OTHER_TAGS = 200_000  # styles, merges and the like, which openpyxl reads slowly and in one go

_OTHER_TAG = re.compile(rb"<(?!/|(?:\w{1,9}:)?(?:c|v|f|t|is|si|row)[ />])")


def checked_copy(data: bytes, allowance: Allowance) -> BytesIO:
    """An archive of the XML parts alone, within the limits and with no entities. The original may lie about sizes."""
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise BadFile("The workbook has a password, or is in the old XLS format.")
    if data.count(b"PK\x01\x02") > MAX_PARTS:
        raise BadFile(f"The workbook has more than {MAX_PARTS:,} parts.")
    parts = _xml_parts(data)
    _check_xml(b"".join(parts.values()).replace(b"\0", b""), allowance)  # without NULs, UTF-16 reads as ASCII
    copy = BytesIO()
    with zipfile.ZipFile(copy, "w") as archive:
        for name, xml in parts.items():
            archive.writestr(name, xml)
    return copy


def _xml_parts(data: bytes) -> dict[str, bytes]:
    parts, room = {}, MAX_BYTES
    with zipfile.ZipFile(BytesIO(data)) as archive:
        for member in archive.infolist():
            if not member.filename.endswith((".xml", ".rels")) or member.filename.endswith("calcChain.xml"):
                continue
            # zipfile cannot stop part of the way through the other methods.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise BadFile("The workbook is compressed in a way that XLSX does not allow.")
            with archive.open(member) as part:
                parts[member.filename] = xml = part.read(room + 1)
            room -= len(xml)
            if room < 0:
                raise BadFile(f"The workbook has more than {MAX_BYTES:,} bytes when it is unzipped.")
            check_time_left()
    return parts


def _check_xml(xml: bytes, allowance: Allowance) -> None:
    if b"<!DOCTYPE" in xml:
        raise BadFile("The workbook's XML declares a document type, which XLSX does not allow.")
    allowance.check_count(xml.count(b"</v></c>"))
    if xml.count(b"<") - xml.count(b"</") > MAX_TAGS:
        raise BadFile(f"The workbook has more than {MAX_TAGS:,} XML elements.")
    if next(islice(_OTHER_TAG.finditer(xml), MAX_OTHER_TAGS, None), None):
        raise BadFile(f"The workbook has more than {MAX_OTHER_TAGS:,} XML elements besides its cells.")
