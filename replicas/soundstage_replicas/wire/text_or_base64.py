"""Bytes in JSON or in a model's messages: as text if they are UTF-8, and otherwise as base64."""

from base64 import b64decode, b64encode
from typing import Literal

Encoding = Literal["utf-8", "base64"]


def to_text(data: bytes) -> tuple[str, Encoding]:
    try:
        return data.decode(), "utf-8"
    except UnicodeDecodeError:
        return b64encode(data).decode(), "base64"


def from_text(text: str, encoding: Encoding) -> bytes:
    """Raises ValueError if the text is not in that encoding."""
    return b64decode(text, validate=True) if encoding == "base64" else text.encode()
