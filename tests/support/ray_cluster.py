"""Ray nodes on this machine. Use them only where there is nothing but loopback, since Ray probes the network."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

ADDRESS = "127.0.0.2:6379"  # Ray would swap 127.0.0.1 for the address of the host name
VARIABLES = {
    "RAY_AUTH_MODE": "token",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_health_check_period_ms": "1000",
}


def has_only_loopback():
    return [name for name, link in psutil.net_if_stats().items() if link.isup] == ["lo"]


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)


@dataclass
class Node:
    home: Path
    process: subprocess.Popen

    def runs(self, program):
        ours = {it.pid for it in psutil.Process(self.process.pid).children(recursive=True)}
        return any(it.pid in ours and it.info["name"] == program for it in psutil.process_iter(["name"]))

    def kill(self):
        if self.process.poll() is None:
            top = psutil.Process(self.process.pid)
            for process in [top, *top.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            self.process.wait()


@contextmanager
def node(folder, unseen, *arguments):
    """It has one CPU, works in `folder`, and finds the folder `unseen` empty."""
    folder.mkdir()
    covering = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', unseen]
    start = [Path(sys.executable).with_name("ray"), "start", "--block", "--disable-usage-stats", "--num-cpus=1"]
    variables = {**os.environ, "SOUNDSTAGE_HOME": str(folder / "home"), "NODE": folder.name, "PYTHONUNBUFFERED": "1"}
    command, log = [*covering, *start, "--object-store-memory=80000000", *arguments], folder / "log"
    with log.open("w") as output:
        process = subprocess.Popen(command, cwd=folder, env=variables, stdout=output, stderr=output)
    started = Node(folder / "home", process)
    try:
        wait_until(lambda: "Ray runtime started" in log.read_text() or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        yield started
    finally:
        started.kill()
