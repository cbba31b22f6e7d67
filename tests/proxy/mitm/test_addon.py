"""The addon's promises, embedded and inside stock mitmdump."""

import base64
import socket
from contextlib import ExitStack
from types import SimpleNamespace
from urllib.parse import urlsplit

import httpx
import pytest

import soundstage_proxy
from soundstage import BadInput, Soundstage
from soundstage_proxy.mitm.addon import Addon
from soundstage_replicas.wire.limits import MAX_BODY_BYTES
from tests.support.clients import http_client, slack_client, trusting
from tests.support.listeners import listener
from tests.support.processes import free_port, mitmdump, serving, wait_for_port
from tests.support.services import patch_api


@pytest.fixture(scope="module", params=["serve", "mitmdump"])
def world(request, tmp_path_factory):
    """A server that allows two listeners and its own control API, and a third listener that it does not allow."""
    folder = tmp_path_factory.mktemp(request.param)
    with ExitStack() as stack:
        secure, plain, forbidden = (stack.enter_context(listener(it)) for it in (folder / "tls", None, None))
        control_port = free_port()
        allow = [f"localhost:{secure.server_port}", f"127.0.0.1:{plain.server_port}", f"localhost:{control_port}"]
        if request.param == "serve":
            stack.enter_context(serving(folder, "--port", control_port, *(f"--allow={it}" for it in allow)))
        else:
            settings = [f"soundstage_home={folder}", f"soundstage_port={control_port}"]
            settings += [f"soundstage_allow={it}" for it in allow]
            script = f"{soundstage_proxy.__path__[0]}/script.py"
            stack.enter_context(mitmdump(folder, script, *(f"--set={it}" for it in settings)))
            wait_for_port(control_port)
        stage = stack.enter_context(Soundstage(f"http://127.0.0.1:{control_port}"))
        yield SimpleNamespace(stage=stage, secure=secure, plain=plain, forbidden=forbidden, control_port=control_port)


@pytest.fixture
def env(world):
    with world.stage.environment("company/slack") as env:
        yield env


def raw(env, *messages, credentials=None):
    """Sends each message to the proxy in turn, and gives the head of the last answer."""
    proxy = urlsplit(env.proxy_url)
    header = base64.b64encode((credentials or f"{proxy.username}:{proxy.password}").encode()).decode()
    with socket.create_connection((proxy.hostname, proxy.port), timeout=10) as connection:
        for message in messages:
            connection.sendall(f"{message}\r\nProxy-Authorization: basic {header}\r\n\r\n".encode())
            answer = connection.recv(65536).decode()
    return answer


def test_a_vendors_host_is_answered_by_the_replica(env):
    slack_client(env).chat_postMessage(channel="C0INCIDENT1", text="hello")
    assert [row["message_text"] for row in env.diff().inserts] == ["hello"]


def test_credentials_on_a_plain_request_work_and_stay_out_of_the_journal(env):
    assert raw(env, "GET https://slack.com/api/auth.test HTTP/1.1\r\nHost: slack.com").startswith("HTTP/1.1 200")
    assert env.steps()[0].request.headers == {"host": "slack.com"}


@pytest.mark.parametrize("credentials", ["nobody:nothing", "{id}:wrong", "{id}", "{id}:é", ":"])
@pytest.mark.parametrize("line", ["CONNECT slack.com:443 HTTP/1.1", "GET http://slack.com/api/auth.test HTTP/1.1"])
def test_bad_credentials_get_407(env, credentials, line):
    answer = raw(env, line, credentials=credentials.format(id=env.id))
    assert answer.startswith("HTTP/1.1 407")
    assert "proxy-authenticate: Basic" in answer


def test_deleting_an_environment_closes_its_open_tunnels(env):
    with http_client(env) as client:
        client.get("https://slack.com/api/auth.test")
        env.delete()
        assert client.get("https://slack.com/api/auth.test").status_code == 407


@pytest.mark.parametrize("line", ["CONNECT {} HTTP/1.1", "GET http://{}/ HTTP/1.1"])
def test_another_host_gets_403_that_says_how_to_allow_it(world, env, line):
    target = f"127.0.0.1:{world.forbidden.server_port}"
    status_line = raw(env, line.format(target)).splitlines()[0]
    assert status_line == f"HTTP/1.1 403 Soundstage: {target} is not allowed; to reach it, pass --allow {target}"
    assert world.forbidden.connections == 0


def test_a_tunnel_to_a_vendor_leads_nowhere_else(world, env):
    target = f"127.0.0.1:{world.forbidden.server_port}"
    raw(env, "CONNECT slack.com:443 HTTP/1.1", f"GET http://{target}/ HTTP/1.1\r\nHost: {target}")
    raw(env, "CONNECT slack.com:443 HTTP/1.1", f"CONNECT {target} HTTP/1.1")
    assert world.forbidden.connections == 0


def test_an_allowed_host_is_tunnelled_without_decryption_or_a_journal(world, env):
    own_certificate = trusting(world.secure.ca_certificate)
    reply = httpx.get(f"https://localhost:{world.secure.server_port}", proxy=env.proxy_url, verify=own_certificate)
    assert reply.text.startswith("real host")
    assert env.steps() == []


def test_plain_http_reaches_an_allowed_host_without_the_credentials(world, env):
    with http_client(env) as client:
        seen = client.get(f"http://127.0.0.1:{world.plain.server_port}").text
    assert seen.startswith("real host")
    assert "authorization" not in seen.lower()


def test_the_control_api_is_closed_even_if_allowed(world, env):
    assert raw(env, f"CONNECT localhost:{world.control_port} HTTP/1.1").startswith("HTTP/1.1 403")


def test_a_huge_body_is_refused_before_it_is_read(env):
    answer = raw(env, f"POST http://slack.com/api/auth.test HTTP/1.1\r\nContent-Length: {MAX_BODY_BYTES + 1}")
    assert answer.startswith("HTTP/1.1 413")


def test_a_crashed_handler_gives_the_vendors_500_and_a_gap(stage, monkeypatch):
    patch_api(monkeypatch, "slack", handle=lambda call: 1 / 0)
    with stage.environment("company/slack") as env, http_client(env) as client:
        reply = client.get("https://slack.com/api/auth.test")
        verdict = env.grade({"assertions": [{"diff_type": "added", "entity": "messages"}]})
    assert (reply.status_code, reply.json()) == (500, {"ok": False, "error": "fatal_error"})
    assert [(gap.step, "ZeroDivisionError" in gap.reason) for gap in verdict.gaps] == [(1, True)]


@pytest.mark.parametrize("fault", ["the hook's work raises", "the hook is skipped"])
def test_nothing_is_dialled_when_the_addon_itself_fails(stage, monkeypatch, fault):
    if fault == "the hook is skipped":
        monkeypatch.setattr(Addon, "request", None)
    else:
        monkeypatch.setattr(Addon, "_answer", lambda self, flow: 1 / 0)
    with stage.environment("company/slack") as env, listener() as real, http_client(env) as client:
        assert client.get(f"http://127.0.0.1:{real.server_port}").status_code >= 500
    assert real.connections == 0


@pytest.mark.parametrize("host", ["slack.com", "*.slack.com", "https://api.openai.com", "*", "a:99999", ""])
def test_what_cannot_be_allowed_is_refused(tmp_path, host):
    with pytest.raises(BadInput, match="cannot allow"):
        Soundstage(home=tmp_path, allow=[host])


def test_a_wide_pattern_does_not_open_a_replicated_host(tmp_path):
    with Soundstage(home=tmp_path, allow=["*.com"]) as stage:
        egress = stage._embedded.platform.egress
        assert stage._embedded.wait(egress.permits("any", "example.com", 443))
        assert not stage._embedded.wait(egress.permits("any", "Slack.com.", 443))
