"""What a client learns about the services from the server."""

import httpx
import pytest

from soundstage import BadInput, Soundstage
from soundstage_proxy.control import endpoints
from soundstage_proxy.control.messages.services import OperationQuery
from tests.support.services import SERVICES, operations_of


def look_up(stage, service, query):
    return stage._backend.call(endpoints.LOOK_UP_OPERATION, OperationQuery(service=service, query=query)).text


@pytest.mark.parametrize("service", SERVICES)
def test_every_listed_operation_can_be_looked_up(stage, service):
    listed = [line.split(": ") for line in look_up(stage, service, "").partition("\n\n")[2].splitlines()]
    assert len(listed) == len(operations_of(service)) > 0
    for name, request in listed:
        assert request in look_up(stage, service, name).splitlines()


def test_a_remote_client_is_told_the_same(stage, server):
    with Soundstage(server.url) as remote:
        assert remote.services() == stage.services()
        assert look_up(remote, "linear", "Issue") == look_up(stage, "linear", "Issue")
        with pytest.raises(BadInput, match="unknown service 'slak'; the nearest is 'slack'"):
            look_up(remote, "slak", "")
    tables = httpx.get(f"{server.url}/api/platform/services/slack/tables").json()["tables"]
    assert (tables["channels"]["key"], tables["channels"]["columns"]["is_private"]) == (["channel_id"], "bool")


def test_a_direct_route_names_an_unknown_service_before_a_bad_id(server):
    reply = httpx.get(f"{server.url}/api/env/x/services/slak/auth.test")
    assert reply.status_code == 404 and "the nearest is 'slack'" in reply.json()["error"]
