"""The zip archive that a Word file is."""

import zipfile
from io import BytesIO

from soundstage_replicas.services.google.common.errors import invalid_argument

MAX_PARTS = 2000
MAX_XML_BYTES = 16 * 1024 * 1024
MAX_TAGS = 1_000_000


def repacked(data: bytes, compression: int = zipfile.ZIP_STORED) -> bytes:
    """With fixed dates, and without the bytes of its media. An archive may declare false sizes, so they are counted."""
    if data.count(b"PK\x01\x02") > MAX_PARTS:
        raise invalid_argument(f"A Word file can have at most {MAX_PARTS:,} parts.")
    result, size, tags = BytesIO(), 0, 0
    with zipfile.ZipFile(BytesIO(data)) as source, zipfile.ZipFile(result, "w") as target:
        for name in dict.fromkeys(source.namelist()):
            # zipfile cannot stop part of the way through the other methods.
            is_bounded = source.getinfo(name).compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
            with source.open(name) as part:
                content = part.read(MAX_XML_BYTES + 1) if is_bounded and name.endswith((".xml", ".rels")) else b""
            size, tags = size + len(content), tags + content.count(b"<")
            if size > MAX_XML_BYTES or tags > MAX_TAGS:
                raise invalid_argument(
                    f"A Word file can hold {MAX_XML_BYTES // 2**20} MiB of XML and {MAX_TAGS:,} tags at most."
                )
            entry = zipfile.ZipInfo(name)
            entry.create_system = 0
            target.writestr(entry, content, compression)
    return result.getvalue()
