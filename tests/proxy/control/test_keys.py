import json
import socket
import ssl
from http.client import HTTPSConnection

import httpx
import pytest

from soundstage import BadInput, NotFound, Soundstage, SoundstageError
from tests.support.clients import trusting
from tests.support.processes import cli, serving

POSTED = {"assertions": [{"diff_type": "added", "entity": "messages"}]}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("shared")


@pytest.fixture(scope="module")
def keys(home):
    return {name: cli("keys", "create", name, "--home", home).stdout.strip() for name in ("ada", "bob")}


@pytest.fixture(scope="module")
def server(home, keys):
    with serving(home, "--gateway-port", 0, variables={"SOUNDSTAGE_API_KEY": "sesame"}) as running:
        running.gateway_port = int(running.process.stdout.readline().split()[-1])
        yield running


@pytest.fixture
def ada(server, keys):
    with Soundstage(server.url, keys["ada"]) as stage:
        yield stage


@pytest.fixture
def bob(server, keys):
    with Soundstage(server.url, keys["bob"]) as stage:
        yield stage


def call(server, route, headers, body=None):
    method, path = route.split()
    return httpx.request(method, f"{server.url}/api/platform{path}", json=body, headers=headers, trust_env=False)


def test_another_address_needs_a_key(tmp_path):
    done = cli("serve", "--home", tmp_path, "--host", "0.0.0.0", "--port", 0, "--proxy-port", 0)
    assert (done.returncode, "soundstage keys create" in done.stderr) == (2, True)


def test_a_key_is_accepted_in_either_header(server, keys):
    headers = {"x-api-key": keys["ada"]}, {"authorization": f"Bearer {keys['ada']}"}, {"x-api-key": "wrong"}, {}
    assert [call(server, "GET /runs", it).status_code for it in headers] == [200, 200, 401, 401]


def test_keys_are_not_stored(home, keys):
    assert not [path for path in home.rglob("*") if path.is_file() and keys["ada"].encode() in path.read_bytes()]


def test_direct_routes_need_no_key(server, ada):
    direct = ada.environment("company/slack").info.environment_url
    assert httpx.get(f"{server.url}{direct}/api/auth.test", trust_env=False).json()["ok"]


def test_one_key_cannot_reach_the_things_of_another(server, keys, ada):
    env = ada.environment("company/slack")
    of_env, of_run = {"envId": env.id}, {"runId": env.current_run.id}
    routes = {
        f"GET /env/{env.id}": None,
        f"GET /env/{env.id}/journal": None,
        f"GET /results/{env.current_run.id}": None,
        f"GET /results/{env.current_run.id[:8]}": None,
        "POST /issueToken": {**of_env, "service": "slack", "user": "priya"},
        "POST /startRun": of_env,
        "POST /diffRun": of_run,
        "POST /diffRun?": {**of_env, "beforeSuffix": "before_0"},
        "POST /evaluateRun": {**of_run, "expectedOutput": POSTED},
        "POST /endRun": of_run,
        "POST /templates/from-environment": {"environmentId": env.id, "name": "saved"},
        f"DELETE /env/{env.id}": None,
    }
    for route, body in routes.items():
        assert call(server, route, {"x-api-key": keys["bob"]}, body).status_code == 404, route
        assert call(server, route, {"x-api-key": keys["ada"]}, body).is_success, route


def test_a_private_template_is_its_keys_own(server, keys, ada, bob):
    ada.environment("company/slack").save_template("mine")
    bob.environment("company/box").save_template("mine")
    assert [stage.environment("mine").info.service for stage in (ada, bob)] == ["slack", "box"]
    (adas,) = (it.id for it in ada.templates() if it.name == "mine")
    assert adas not in [it.id for it in bob.templates()]
    for route in (f"GET /templates/{adas}", f"GET /templates/{adas}/seed"):
        assert call(server, route, {"x-api-key": keys["bob"]}).status_code == 404
    with pytest.raises(BadInput, match="unknown template"):
        bob.environment("ada:mine")


def test_a_public_template_can_be_used_but_not_replaced_by_another_key(ada, bob):
    ada.environment("company/slack").save_template("ours", public=True)
    for name in ("ours", "ours/more"):
        with pytest.raises(BadInput, match="is taken"):
            bob.environment("ours").save_template(name, public=True)


@pytest.mark.parametrize("visibility", ["private", "public"])
def test_a_suite_is_read_by_others_only_if_public_and_changed_by_none(server, keys, ada, bob, visibility):
    task = {"name": "t", "prompt": "Post", "expected_output": POSTED, "environmentTemplate": "company/slack"}
    new = {"name": visibility, "description": "", "visibility": visibility, "tests": [task]}
    suite = call(server, "POST /testSuites", {"x-api-key": keys["ada"]}, new).json()["id"]
    task_id, as_bob = ada.tasks(suite)[0].id, {"x-api-key": keys["bob"]}
    reads = [
        suite in [it.id for it in bob.suites()],
        call(server, f"GET /testSuites/{suite}", as_bob).is_success,
        call(server, f"GET /tests/{task_id}", as_bob).is_success,
        call(server, "POST /initEnv", as_bob, {"testId": task_id}).is_success,
    ]
    assert reads == [visibility == "public"] * 4
    assert call(server, f"POST /testSuites/{suite}/tests", as_bob, {"tests": [task]}).is_client_error
    assert len(ada.tasks(suite)) == 1


def test_lists_hold_only_the_callers_own_but_the_operator_sees_all(server, ada, bob):
    bobs, adas = bob.environment("company/slack"), ada.environment("company/slack")
    assert bob.find_run("last").id == bobs.current_run.id
    assert adas.id not in {it.environment_id for it in (*bob.environments(), *bob.runs())}
    with Soundstage(server.url, "sesame") as operator:
        assert {adas.id, bobs.id} <= {it.environment_id for it in operator.environments()}


def test_a_keyless_server_closes_when_a_key_is_made_and_stays_closed_when_it_is_revoked(tmp_path):
    with serving(tmp_path) as server, Soundstage(server.url) as anyone:
        operators = anyone.environment("company/slack")
        key = json.loads(cli("keys", "create", "--json", "--home", tmp_path).stdout)
        with Soundstage(server.url, key["key"]) as stage:
            with pytest.raises(NotFound):
                stage.find_environment(operators.id)
            cli("keys", "revoke", key["name"], "--home", tmp_path)
            with pytest.raises(SoundstageError, match="revoked"):
                stage.runs()
        with pytest.raises(SoundstageError, match="missing or wrong"):
            anyone.runs()
    (listed,) = json.loads(cli("keys", "list", "--json", "--home", tmp_path).stdout)
    assert (listed["name"], bool(listed["revokedAt"])) == (key["name"], True)


def through_gateway(server, env, host):
    connection = HTTPSConnection(host)
    raw = socket.create_connection(("127.0.0.1", server.gateway_port))
    connection.sock = trusting(env.ca_certificate).wrap_socket(raw, server_hostname=host)
    connection.request("GET", "/api/auth.test")
    return json.load(connection.getresponse())


def test_the_gateway_leads_to_the_newest_environment_that_asked_and_cannot_be_taken_by_another_key(server, ada, bob):
    first = ada.environment("company/slack", gateway=True)
    with ada.environment("company/slack", user="priya", gateway=True) as second:
        assert through_gateway(server, second, "slack.com")["user"] == "priya"
        assert (len(first.steps()), len(second.steps())) == (0, 1)
        with pytest.raises(ssl.SSLError, match="ACCESS_DENIED"):
            through_gateway(server, second, "model.invalid")
        with pytest.raises(BadInput, match="another key"):
            bob.environment("company/slack", gateway=True)
    with bob.environment("company/slack", gateway=True) as third:
        assert through_gateway(server, third, "slack.com")["user"] == "sam"
