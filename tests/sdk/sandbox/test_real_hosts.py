"""The command's own loopback, and allowed hosts behind the user's proxy. Every server here is the test's own."""

import shutil
import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from soundstage_certs.roots import BUNDLE_VARIABLES
from soundstage_proxy.network.upstream import Upstream
from tests.conftest import require
from tests.support.listeners import listener
from tests.support.processes import free_port
from tests.support.shells import sh

pytestmark = pytest.mark.usefixtures("_seal")


@pytest.fixture
def company_proxy(monkeypatch):
    """It leads every tunnel to the port in `target`, or refuses if there is none."""

    class Handler(BaseHTTPRequestHandler):
        def do_CONNECT(self):
            server.asked.append((self.path, self.headers["proxy-authorization"]))
            if not server.target:
                return self.send_error(403, "Blocked by policy")
            self.send_response(200)
            self.end_headers()
            with socket.create_connection(("127.0.0.1", server.target)) as onward:
                onward.sendall(self.connection.recv(65536))
                return shutil.copyfileobj(onward.makefile("rb"), self.wfile)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.target = [], None
        for name in "HTTPS_PROXY", "https_proxy":
            monkeypatch.setenv(name, f"http://ana:dummy@127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("client", ["curl", "python", "node"])
def test_a_command_reaches_a_server_that_it_started(env, project, client):
    require(client == "python" or shutil.which(client), f"needs {client}")
    fetch = {
        "curl": "curl -s $url",
        "python": f"{sys.executable} -c \"import httpx; print(httpx.get('$url').text, end='')\"",
        "node": "node -e \"fetch('$url').then((it) => it.text()).then((it) => process.stdout.write(it))\"",
    }[client]
    script = f"""printf mine > file; {sys.executable} -u -m http.server -b 127.0.0.1 8123 | {{
        read started; for host in localhost 127.0.0.1; do url=http://$host:8123/file; {fetch}; done; kill 0; }}"""
    assert sh(env, script) == "minemine"


def test_an_allowed_host_goes_through_the_users_proxy(env, company_proxy):
    with listener() as real:
        company_proxy.target = real.server_port
        said = sh(env, "curl -s --proxytunnel http://model.invalid:443/; env", allow=["model.invalid"])
    assert said.startswith("real host saw") and "ana:dummy" not in said
    assert company_proxy.asked == [("model.invalid:443", "Basic YW5hOmR1bW15")]


def test_a_replicated_or_unlisted_host_never_does(env, company_proxy):
    assert '"ok":true' in sh(env, "curl -s https://slack.com/api/auth.test https://other.invalid")
    assert company_proxy.asked == []


@pytest.mark.parametrize(
    ("exceptions", "is_direct"),
    [("a.example, .corp.example", True), ("*", True), ("model.corp.example:443", True), ("orp.example", False)],
)
def test_no_proxy_is_honoured(company_proxy, monkeypatch, exceptions, is_direct):
    monkeypatch.setenv("NO_PROXY", exceptions)
    assert (Upstream().proxy_for("https", "model.corp.example", 443) is None) == is_direct


def test_a_failure_to_reach_an_allowed_host_says_why(env, company_proxy, caplog):
    closed = f"localhost:{free_port()}"
    sh(env, f"curl -s https://model.invalid https://{closed}", allow=["model.invalid", closed])
    assert "cannot reach model.invalid:443 through your proxy" in caplog.text and "Blocked by policy" in caplog.text
    assert f"cannot reach {closed}" in caplog.text and "dummy" not in caplog.text


@pytest.mark.parametrize("name", [*BUNDLE_VARIABLES, "AWS_CA_BUNDLE"])
def test_the_users_roots_stay_trusted_whichever_variable_names_them(env, tmp_path, monkeypatch, name):
    with listener(tmp_path / "ca") as real:
        (tmp_path / "roots.pem").write_text(real.ca_certificate)
        monkeypatch.setenv(name, str(tmp_path / "roots.pem"))
        target = f"localhost:{real.server_port}"
        said = sh(env, f'curl -s --cacert "${name}" https://{target} https://slack.com/api/auth.test', allow=[target])
    assert said.startswith("real host saw") and '"ok":true' in said
