import os
import socket
import subprocess
import time

from tests.benchmarks.harness import Figure, compare
from tests.support.processes import MITMDUMP, cli, free_port, started


def figures(bench):
    """Warm: both have their bytecode cached, and the data folder is ready."""
    cached = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    cached["PYTHONPYCACHEPREFIX"] = str(bench.folder / "bytecode")

    def run_true():
        assert cli("run", "--home", bench.folder, "--", "true", env=cached).returncode == 0

    def start_mitmdump():
        port = free_port()
        command = [MITMDUMP, "--listen-host", "127.0.0.1", "--listen-port", port, "--set", f"confdir={bench.folder}"]
        with started(command, env=cached, stdout=subprocess.DEVNULL) as process:
            while not _is_open(port):
                time.sleep(0.005)
            process.kill()

    ours, theirs = compare(run_true, start_mitmdump, repeats=1)
    yield Figure.timed("`soundstage run -- true`, warm", ours, theirs, 1.5, "times mitmdump's start")


def _is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
