"""What uvicorn's quicker protocol would get wrong."""

import json
import socket
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from tests.support.control import control_api

HEALTH = b"GET /api/platform/health HTTP/1.1\r\nHost: localhost\r\n"
JAVA = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": "AAEAAEAAAAIAAAAB"}


@pytest.fixture(scope="module")
def address(stage):
    with control_api(stage) as url:
        yield urlsplit(url).hostname, urlsplit(url).port


def test_an_offer_to_upgrade_loses_no_body(address):
    with closing(HTTPConnection(*address, timeout=10)) as connection:
        for offer in {}, JAVA, JAVA, {}:
            headers = {"content-type": "application/json", **offer}
            connection.request("POST", "/api/platform/initEnv", '{"templates": ["company/slack"]}', headers)
            assert json.load(connection.getresponse())["templates"] == ["company/slack"]


@pytest.mark.parametrize("start", [HEALTH, HEALTH + b"\r\n" + HEALTH], ids=["first", "pipelined"])
def test_a_head_that_never_ends_is_cut_off(address, start):
    with socket.create_connection(address, timeout=10) as connection, pytest.raises(ConnectionError):
        connection.sendall(start)
        for _ in range(1000):
            connection.sendall(b"a: " + b"b" * 60_000 + b"\r\n")


def test_a_body_that_a_web_page_could_send_is_refused(address):
    with closing(HTTPConnection(*address, timeout=10)) as connection:
        connection.request(
            "POST", "/api/platform/initEnv", '{"templates": ["company"]}', {"content-type": "text/plain"}
        )
        reply = connection.getresponse()
        assert (reply.status, "Content-Type: application/json" in json.load(reply)["detail"]) == (400, True)
