import httpx
import pytest

from soundstage_replicas.wire.bodies import Malformed, Part, parse_form, parse_json
from soundstage_replicas.wire.http import Request
from soundstage_replicas.wire.paging import decode_cursor, encode_cursor


@pytest.mark.parametrize(
    "body", [b"{", b'"\\ud800"', b'{"\\u0000": 1}', b'["\\u0000"]', b"1e999", b"NaN", b'"\xff"', b"[" * 65 + b"]" * 65]
)
def test_json_that_cannot_be_stored_is_malformed(body):
    with pytest.raises(Malformed):
        parse_json(body)


@pytest.mark.parametrize("body", [b"a=%00", b"a=%ff", b"a=\xff", b"a=1&" * 1001])
def test_a_form_that_cannot_be_stored_is_malformed(body):
    with pytest.raises(Malformed):
        parse_form(body)


def test_a_form_keeps_order_repeats_and_blanks():
    assert parse_form("a=1&b=&a=%C3%A9+x") == [("a", "1"), ("b", ""), ("a", "é x")]


def multipart(cut=None):
    built = httpx.Request("POST", "https://x.example", data={"a": "1"}, files={"f": ("né.bin", b"\0\r\n\xff")})
    return Request("POST", "https://x.example", dict(built.headers), built.read()[:cut])


def test_multipart_gives_bytes_as_sent():
    assert multipart().parts == [Part("a", None, b"1"), Part("f", "né.bin", b"\0\r\n\xff")]


def test_multipart_that_is_cut_short_is_malformed():
    with pytest.raises(Malformed):
        list(multipart(cut=-20).parts)


@pytest.mark.parametrize("cursor", ["!", "é", "AAAA", encode_cursor("other", "a")])
def test_a_foreign_cursor_is_refused(cursor):
    with pytest.raises(Malformed):
        decode_cursor("letter", cursor)
