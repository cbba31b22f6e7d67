"""What a sealed command can and cannot do. Every target is a file or a server that the test made."""

import json
import os
import pty
import select
import shutil
import signal
import socket
import subprocess
import sys
import time
import uuid
from pathlib import Path

import psutil
import pytest

import soundstage
from soundstage import BadInput, Soundstage
from soundstage_seeds import BUNDLED_TEMPLATES
from tests.support.listeners import listener
from tests.support.paths import ROOT
from tests.support.processes import SOUNDSTAGE, cli, started

AS_ROOT = ["unshare", "--map-root-user"]
AS_ORDINARY_USER = ["unshare", "--map-user=1000", "--map-group=1000"]
RUN = [*SOUNDSTAGE, "run", "--sealed", "-t", "company/slack"]
FETCH = """
import sys, urllib.request as web
print(web.build_opener(web.ProxyHandler(None if sys.argv[2:] else {})).open(sys.argv[1], timeout=20).read().decode())
"""


pytestmark = pytest.mark.usefixtures("_seal")


def inside(env, *command, **options):
    return env.run(command, sealed=True, capture_output=True, text=True, **options)


def fetch(env, url, *, by_proxy=False, **options):
    return inside(env, sys.executable, "-c", FETCH, url, *["by proxy"] * by_proxy, **options)


def run(*command):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=60)


def sleepers(mark):
    return [it for it in psutil.process_iter(["cmdline"]) if it.info["cmdline"] == ["sleep", mark]]


@pytest.fixture
def mark():
    """A duration by which a test's own `sleep` can be told from any other."""
    return f"100.{uuid.uuid4().int % 10**9}"


@pytest.mark.parametrize("host", ["slack.com", "tillhaven.slack.com"])
def test_a_client_that_ignores_the_proxy_is_captured(env, host):
    assert json.loads(fetch(env, f"https://{host}/api/auth.test").stdout)["user"] == "sam"
    assert [step.operation for step in env.steps()] == ["auth.test"]


def test_so_is_one_that_is_started_with_no_variables(env):
    assert '"ok":true' in inside(env, "env", "-i", "curl", "-s", "https://slack.com/api/auth.test").stdout


def test_a_host_that_was_not_allowed_is_refused_with_advice(env, caplog):
    assert "ACCESS_DENIED" in fetch(env, "https://model.invalid/").stderr
    assert "pass --allow model.invalid" in caplog.text


@pytest.mark.parametrize("by_proxy", [False, True])
def test_a_listener_is_reached_only_when_allowed(env, tmp_path, by_proxy):
    with listener(tmp_path / "ca") as server:
        target = f"localhost:{server.server_port}"
        (tmp_path / "trust.pem").write_text(server.ca_certificate)
        options = {"by_proxy": by_proxy, "variables": {"SSL_CERT_FILE": str(tmp_path / "trust.pem")}}
        assert fetch(env, f"https://{target}/", **options).returncode == 1
        assert server.connections == 0
        assert "real host saw" in fetch(env, f"https://{target}/", allow=[target], **options).stdout


@pytest.mark.parametrize("by_proxy", [False, True])
def test_a_shared_servers_replicas_are_open_and_its_control_api_is_not(server, by_proxy):
    with Soundstage(server.url) as stage, stage.environment("company/slack") as env:
        assert '"ok":true' in fetch(env, "https://slack.com/api/auth.test", by_proxy=by_proxy).stdout
        assert "urllib.error" in fetch(env, f"{server.url}/api/platform/health", by_proxy=by_proxy).stderr


@pytest.mark.parametrize("as_user", [AS_ROOT, AS_ORDINARY_USER], ids=["root", "ordinary"])
@pytest.mark.slow
def test_the_answers_cannot_be_read(tmp_path, as_user):
    home, spec, solution, source = (tmp_path / it for it in ("home", "spec.yaml", "solve.py", "seed.json"))
    spec.write_text("assertions: [{diff_type: added, entity: messages, expected_count: 0}]")
    solution.write_text("print('the answer')")
    shutil.copy(BUNDLED_TEMPLATES[0], source)
    assert cli("import", "seed", source, "--home", home).returncode == 0
    secrets = home / "ca/authority.pem", home / "journal.sqlite", spec, solution, source, BUNDLED_TEMPLATES[0]
    secrets += tuple(ROOT.glob(".git/HEAD"))  # its history holds the bundled answers
    script = """
        read_all() { for root in "" /proc/*/root; do for path; do cat "$root$path"; done; done; }
        uncover='for path; do umount -l "$path" "${path%/*}" "${path%/*/*}"; cat "$path"; done; umount -l /proc'
        read_all "$@"
        sh -c "$uncover" sh "$@"
        unshare --map-root-user --mount sh -c "$uncover" sh "$@"
        read_all "$@"
        echo finished
    """
    options = "--home", home, "--expect", spec, "--hide", solution, "--out", tmp_path / "out.json"
    done = run(*as_user, *RUN, *options, "--", "sh", "-c", script, "sh", *secrets)
    assert (done.returncode, done.stdout) == (0, "finished\n")
    assert all(path.stat().st_size for path in secrets)
    assert json.loads((tmp_path / "out.json").read_text())["sealed"]


@pytest.mark.parametrize("as_user", [AS_ROOT, AS_ORDINARY_USER], ids=["root", "ordinary"])
@pytest.mark.slow
def test_the_server_cannot_be_signalled(as_user):
    # The server takes over the outer shell's process id. Its session is its own, so a broken seal could end only that.
    attempt = "trap '' TERM; kill $0 || echo no such process; kill 0; echo finished"
    done = run("setsid", "-w", *as_user, "sh", "-c", 'exec "$@" $$', "sh", *RUN, "--", "sh", "-c", attempt)
    assert (done.returncode, done.stdout) == (0, "no such process\nfinished\n")


def test_a_socket_with_a_path_is_closed(env, tmp_path):
    connect = f"import socket; socket.socket(socket.AF_UNIX).connect({str(tmp_path / 's')!r})"
    with socket.create_server(str(tmp_path / "s"), family=socket.AF_UNIX):
        assert run(sys.executable, "-c", connect).returncode == 0
        assert "FileNotFoundError" in inside(env, sys.executable, "-c", connect).stderr
        assert "Error" in inside(env, sys.executable, "-c", connect, cwd=tmp_path).stderr
        assert inside(env, sys.executable, "-c", connect, share=[tmp_path / "s"]).returncode == 0


def test_the_servers_code_is_read_only_and_the_working_folder_is_not(env, tmp_path):
    folders = Path(soundstage.__file__).parent, Path(pytest.__file__).parent, tmp_path
    script = 'for path; do test -w "$path" && echo "$path"; done; echo made > made'
    assert inside(env, "sh", "-c", script, "sh", *folders, cwd=tmp_path).stdout == f"{tmp_path}\n"
    assert (tmp_path / "made").read_text() == "made\n"


def test_a_working_folder_that_would_be_hidden_is_refused(env, tmp_path):
    with pytest.raises(BadInput, match="hidden from agents"):
        inside(env, "true", cwd=tmp_path, hide=[tmp_path])


@pytest.mark.parametrize("script", ["exit 7", "kill $$", "kill -9 $$", "cat", "yes | head -1", "echo $A; id -u"])
def test_a_command_behaves_as_it_does_unsealed(env, script):
    options = {"input": b"typed", "capture_output": True, "variables": {"A": "é"}}
    sealed, unsealed = (env.run(["sh", "-c", script], sealed=it, **options) for it in (True, False))
    assert vars(sealed) == vars(unsealed)


def test_failures_are_raised_as_subprocess_raises_them(env):
    with pytest.raises(FileNotFoundError, match="no-such-program"):
        inside(env, "no-such-program")
    with pytest.raises(subprocess.CalledProcessError, match="false"):
        inside(env, "false", check=True)


def test_a_timeout_leaves_no_process(mark):
    done = run(*RUN, "--timeout", 1, "--", "sh", "-c", f"setsid sleep {mark} & sleep {mark}")
    assert (done.returncode, "killed after 1 seconds" in done.stderr, sleepers(mark)) == (1, True, [])


def test_unsealed_a_timeout_also_ends_the_commands_children(env, mark):
    with pytest.raises(subprocess.TimeoutExpired):
        env.run(["sh", "-c", f"sleep {mark} & sleep {mark}"], sealed=False, timeout=0.5, capture_output=True)
    assert psutil.wait_procs(sleepers(mark), timeout=10)[1] == []


def test_an_interrupt_reaches_the_command_and_leaves_no_process(mark):
    script = f"trap 'echo interrupted; exit 3' INT; setsid sleep {mark} & echo ready; wait"
    with started([*RUN, "--", "sh", "-c", script], stdout=subprocess.PIPE, start_new_session=True) as process:
        assert process.stdout.readline() == "ready\n"
        os.killpg(process.pid, signal.SIGINT)
        assert (process.stdout.read(), process.wait(), sleepers(mark)) == ("interrupted\n", 1, [])


def test_a_terminal_can_type_suspend_resume_and_interrupt(mark):
    keyboard, terminal = pty.openpty()

    def type_and_expect(keys, expected):
        os.write(keyboard, keys.encode())
        shown, deadline = b"", time.monotonic() + 60
        while expected.encode() not in shown:
            assert select.select([keyboard], [], [], max(0, deadline - time.monotonic()))[0], shown
            shown += os.read(keyboard, 4096)

    script = f'setsid sleep {mark} & echo re""ady; while read line; do echo "got $line"; done'
    shell = ["setsid", "--ctty", "bash", "--norc", "+o", "history", "-i"]
    with started(shell, stdin=terminal, stdout=terminal, stderr=terminal):
        try:
            type_and_expect(f"{' '.join(RUN)} -- sh -c '{script}'\n", "ready")
            type_and_expect("one\n", "got one")
            type_and_expect("\x1a", "Stopped")
            type_and_expect("fg\n", "soundstage run")
            type_and_expect("two\n", "got two")
            type_and_expect("\x03", "exited with 130")
            type_and_expect("echo $((6 * 7))nd\n", "42nd")
            assert sleepers(mark) == []
        finally:
            os.close(keyboard)
            os.close(terminal)
