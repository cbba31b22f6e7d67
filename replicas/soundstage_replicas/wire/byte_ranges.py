"""Downloads of a part of a file."""

import re

from soundstage_replicas.wire.http import Reply


def ranged_reply(data: bytes, wanted: str, headers: dict[str, str]) -> Reply:
    """The part of the `data` that is `wanted` by a Range header, with these other `headers`.

    As RFC 9110 allows, anything but one well-formed range gets the whole.
    """
    span = re.fullmatch(r"bytes=([0-9]{0,18})-([0-9]{0,18})", wanted.strip())
    if span is None or not any(span.groups()) or int(span[1] or 0) > int(span[2] or span[1]):
        return Reply(200, headers, data)
    first = int(span[1]) if span[1] else max(len(data) - int(span[2]), 0)
    last = min(int(span[2]) if span[1] and span[2] else len(data), len(data) - 1)
    if first > last:
        return Reply(416, {"content-range": f"bytes */{len(data)}"})
    return Reply(206, {**headers, "content-range": f"bytes {first}-{last}/{len(data)}"}, data[first : last + 1])
