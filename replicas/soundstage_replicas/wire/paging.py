"""Opaque cursors."""

from base64 import b64decode, urlsafe_b64encode

from soundstage_replicas.wire.bodies import Malformed, parse_text


def encode_cursor(kind: str, position: str) -> str:
    """A cursor that holds a `position` in one `kind` of list."""
    return urlsafe_b64encode(f"{kind}:{position}".encode()).decode()


def decode_cursor(kind: str, cursor: str) -> str:
    """The position in a `cursor`. Raises Malformed if this `kind` of list did not give it out."""
    try:
        found, separator, position = parse_text(b64decode(cursor, "-_", validate=True)).partition(":")
    except (ValueError, Malformed):
        raise Malformed("invalid cursor") from None
    if found != kind or not separator:
        raise Malformed("invalid cursor")
    return position
