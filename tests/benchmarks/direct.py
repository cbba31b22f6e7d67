"""A direct route against Vercel's emulate, which speaks plain HTTP and keeps no journal."""

import json
import shutil
import subprocess
from contextlib import closing

from tests.benchmarks.harness import Figure, PlainClient, compare
from tests.support.processes import free_port, started, wait_for_port

MIN_NODE = 22


def figures(bench):
    version = shutil.which("npm") and subprocess.run(["node", "--version"], capture_output=True, text=True).stdout
    if not version or int(version[1:].partition(".")[0]) < MIN_NODE:
        print(f"       The comparison with emulate needs Node {MIN_NODE} or newer")
        return
    folder, port = bench.folder / "emulate", free_port()
    install = ["npm", "install", "--silent", "--no-package-lock", "--ignore-scripts", "--prefix", folder]
    subprocess.run([*install, "emulate@0.12.2"], check=True)
    command = [folder / "node_modules/.bin/emulate", "start", "--service", "slack", "--port", port]
    with started(command, cwd=folder, stdout=subprocess.DEVNULL), bench.served.environment("company/slack") as env:
        wait_for_port(port)
        with closing(PlainClient(bench.url)) as ours, closing(PlainClient(f"http://127.0.0.1:{port}")) as theirs:
            posts = _poster(ours, env.info.environment_url), _poster(theirs, "/api")
            seconds = compare(*posts, repeats=100)
    yield Figure.timed("chat.postMessage on a direct route", *seconds, 1.5, "times emulate's")


def _poster(client, base):
    def post():
        return client.send("POST", f"{base}/chat.postMessage", {"channel": "general", "text": "hello"})

    assert json.loads(post())["ok"], post()
    return post
